import { InitialSchema1798761600000 } from './1798761600000-initial-schema.js';

export const MIGRATIONS = [InitialSchema1798761600000];
