import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This file runs from src/ under Jest, and from dist/src/ everywhere else.
const parent = dirname(dirname(fileURLToPath(import.meta.url)));

/** The folder that holds package.json. */
export const packageRoot = existsSync(join(parent, 'package.json')) ? parent : dirname(parent);
