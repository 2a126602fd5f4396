import { type Observable, concat, defer } from 'rxjs';
import { MAX_DEPTH } from '../../json/value.js';
import { guessItem } from './guess-item.js';
import { MAX_FRAME_CHARS, tooDeep, tooLong } from './limits.js';
import type { JsonParser } from '../http/response.js';
import type { TransportEvent } from '../http/transport.js';
import { mapToMany } from '../map-to-many.js';

/**
 * A part of a list as JSON text. The `opening` is the list up to its items, closed off. The `outline` is the
 * whole list with a 0 in place of each item.
 */
export interface ListPart {
  readonly type: 'opening' | 'item' | 'outline';
  readonly text: string;
  /** Present for an item that was parsed in finding its end. */
  readonly value?: unknown;
}

interface Scan {
  at: number;
  depth: number;
}

const QUOTE = 34;
const BACKSLASH = 92;

// `[` and `{` differ only in this bit, as do `]` and `}`.
const CURLY = 32;
const OPEN = 123;
const CLOSE = 125;

// Inside the list, and inside its `items`.
const ITEMS_DEPTH = 2;

/**
 * Cuts the items out of a list as its text arrives, so that a page is never held or parsed whole. It follows
 * only strings and brackets; parsing the parts shows whether the text was JSON. With `parse` it finds most
 * items faster, but leaves their depth to be checked by whoever takes them.
 */
export function splitList(response$: Observable<TransportEvent>, parse?: JsonParser): Observable<ListPart> {
  return defer(() => {
    let outline = '';
    // The text since an item last began or ended.
    let held = '';
    let inItems = false;
    // Each nested member starts a search for `"items"` through all of `held`. A list has two such members. The limit
    // keeps other JSON, which may have thousands, from taking quadratic time.
    let searchesLeft = 9;
    const scan: Scan = { at: 0, depth: 0 };

    const cut = (text: string): ListPart[] => {
      const parts: ListPart[] = [];
      let from = 0;
      // A guess that fails may have read the rest of the text, so each piece gets to fail only once.
      let guessing = true;
      const keep = (to: number): void => {
        held += text.slice(from, to);
        if (held.length > MAX_FRAME_CHARS) throw tooLong();
        from = to;
      };

      // A scan that ended past the last piece ended inside a string.
      scan.at &&= skipString(text, scan.at - 1);
      for (let step; (step = toOuterBracket(text, scan));) {
        const { at, depth } = scan;
        if (depth === ITEMS_DEPTH && step > 0) {
          keep(at);
          inItems = searchesLeft-- > 0 && /"items"\s*:\s*\[$/.test(held);
          if (inItems) parts.push({ type: 'opening', text: `${held}]}` });
        } else if (inItems && depth > ITEMS_DEPTH) {
          keep(at - 1);
          outline += `${held}0`;
          if (outline.length > MAX_FRAME_CHARS) throw tooLong();
          held = '';
          const item = parse && guessing ? guessItem(text, from, parse) : undefined;
          if (item) {
            parts.push({ type: 'item', ...item });
            from += item.text.length;
            scan.at = from;
            scan.depth = ITEMS_DEPTH;
          } else {
            guessing = false;
          }
        } else if (inItems && depth === ITEMS_DEPTH) {
          keep(at);
          parts.push({ type: 'item', text: held });
          held = '';
        }
      }
      keep(text.length);
      scan.at -= text.length;
      return parts;
    };

    return concat(
      response$.pipe(mapToMany((event) => (event && typeof event === 'string' ? cut(event) : []))),
      defer((): ListPart[] => [{ type: 'outline', text: outline + held }]),
    );
  });
}

/**
 * Moves behind the next bracket that does not lie inside an item. It gives 1 for one that opens, -1 for one
 * that closes, and 0 at the end of the text.
 */
function toOuterBracket(text: string, scan: Scan): number {
  while (scan.at < text.length) {
    const code = text.charCodeAt(scan.at++);
    if (code === QUOTE) {
      scan.at = skipString(text, scan.at);
    } else if ((code | CURLY) === OPEN) {
      if (scan.depth++ <= ITEMS_DEPTH) return 1;
      if (scan.depth > MAX_DEPTH) throw tooDeep();
    } else if ((code | CURLY) === CLOSE && --scan.depth <= ITEMS_DEPTH) {
      return -1;
    }
  }
  return 0;
}

/**
 * The index behind the quote that closes a string. Where the text ends first, it is one past the text's
 * length, or two when the next character is escaped.
 */
function skipString(text: string, from: number): number {
  for (;;) {
    const quote = text.indexOf('"', from);
    const end = quote < 0 ? text.length : quote;
    let escaped = 0;
    for (let back = end; back > from && text.charCodeAt(--back) === BACKSLASH;) escaped ^= 1;
    from = end + 1;
    if (quote < 0 || !escaped) return from + escaped;
  }
}
