/* global __ENV */

/** A number from the environment. Each has bounds, so that no typing slip makes a run endless. */
export function knob(name, fallback, min, max) {
  const value = Number(__ENV[name] || fallback);
  if (value >= min && value <= max) return value;
  throw new Error(`${name} must be a number from ${min} to ${max}, not "${__ENV[name]}"`);
}

/** One of `choices` from the environment; the first, if none is set. */
export function choice(name, choices) {
  const value = __ENV[name] || choices[0];
  if (choices.includes(value)) return value;
  throw new Error(`${name} must be one of ${choices.join(', ')}, not "${value}"`);
}

/** How the service is to run the transaction. What is not set is left to the service's own settings. */
export function labHeaders(holdMs) {
  return {
    'Lab-Hold-Ms': String(knob('HOLD_MS', holdMs, 0, 1000)),
    ...(__ENV.STRATEGY && { 'Lab-Strategy': __ENV.STRATEGY }),
    ...(__ENV.GROUP_MAX && { 'Lab-Group-Max': __ENV.GROUP_MAX }),
  };
}
