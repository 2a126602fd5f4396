import { MAX_DEPTH } from '../../json/value.js';
import { KrmError } from '../error.js';

/** The longest frame or list item accepted, in UTF-16 code units: 16 MiB of ASCII. */
export const MAX_FRAME_CHARS = 2 ** 24;

/** How deep an object may nest. The frame around it takes one level. */
export const MAX_OBJECT_DEPTH = MAX_DEPTH - 1;

/** The error for a frame, list item or answer past its limit. */
export function tooLong(maxChars = MAX_FRAME_CHARS): KrmError {
  return new KrmError('TOO_LARGE', `The server sent JSON larger than ${maxChars / 2 ** 20} MiB.`);
}

/** The error for JSON past `MAX_DEPTH`. */
export function tooDeep(): KrmError {
  return new KrmError('TOO_LARGE', `The server sent JSON nested deeper than ${MAX_DEPTH} levels.`);
}
