import { KrmError } from './error.js';

/** The longest delay that `setTimeout` takes. A larger one would fire at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

/** Throws unless each given option is a number from `least` to the longest delay that a timer takes. */
export function checkNumbers(options: Readonly<Record<string, number | undefined>>, least = 0): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || (typeof value === 'number' && value >= least && value <= MAX_DELAY_MS))
      continue;
    throw new KrmError('INVALID_ARGUMENT', `${name} must be a number from ${least} to ${MAX_DELAY_MS}.`);
  }
}

/** Throws unless each value is a function. */
export function checkFunctions(values: Readonly<Record<string, unknown>>): void {
  for (const [name, value] of Object.entries(values)) {
    if (typeof value !== 'function') throw new KrmError('INVALID_ARGUMENT', `${name} must be a function.`);
  }
}
