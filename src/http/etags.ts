import { Problem } from './problem.js';

export function etagOf(version: number): string {
  return `"${version}"`;
}

export function requireIfMatch(ifMatch: string | undefined): string {
  if (ifMatch) return ifMatch;
  throw new Problem('PRECONDITION_REQUIRED', 'Send If-Match with the ETag that you last read.');
}

/** A tag without its quotes counts too: shells tend to eat them. */
export function matchesVersion(ifMatch: string, version: number): boolean {
  return ifMatch.split(',').some((tag) => ['*', etagOf(version), String(version)].includes(tag.trim()));
}
