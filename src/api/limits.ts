import { MAX_DEPTH } from '../json/value.js';
import { KrmError } from './error.js';

/** The longest frame or list item accepted, in UTF-16 code units: 16 MiB of ASCII. */
export const MAX_FRAME_CHARS = 2 ** 24;

/** The error for a frame or list item past `MAX_FRAME_CHARS`. */
export function tooLong(): KrmError {
  return new KrmError('TOO_LARGE', 'The server sent a frame or list item larger than 16 MiB.');
}

/** The error for JSON past `MAX_DEPTH`. */
export function tooDeep(): KrmError {
  return new KrmError('TOO_LARGE', `The server sent JSON nested deeper than ${MAX_DEPTH} levels.`);
}
