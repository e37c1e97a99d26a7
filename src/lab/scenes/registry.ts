import type { Scene } from '../stage/scene.js';
import { lastSeat } from './last-seat/scene.js';
import { lostResponse } from './lost-response/scene.js';

/** The page and the terminal both take their scenes from this list. */
export const SCENES: Scene[] = [lostResponse, lastSeat];
