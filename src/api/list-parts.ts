import { type Observable, concat, defer, mergeMap } from 'rxjs';
import { MAX_DEPTH } from '../json/value.js';
import { MAX_FRAME_CHARS, tooDeep, tooLong } from './limits.js';
import type { TransportEvent } from './transport.js';

/**
 * A part of a list as JSON text. The `opening` is the list up to its items, closed off. The `outline` is the
 * whole list with a 0 in place of each item.
 */
export interface ListPart {
  readonly type: 'opening' | 'item' | 'outline';
  readonly text: string;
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
 * only strings and brackets; parsing the parts shows whether the text was JSON.
 */
export function splitList(response$: Observable<TransportEvent>): Observable<ListPart> {
  return defer(() => {
    let outline = '';
    let item: string | undefined;
    let depth = 0;
    let inItems = false;
    // How far `skipString` went past the end of the last piece.
    let overshoot = 0;

    const cut = (text: string): ListPart[] => {
      const parts: ListPart[] = [];
      let from = 0;
      const keep = (to: number): void => {
        if (item === undefined) outline += text.slice(from, to);
        else item += text.slice(from, to);
        if ((item ?? outline).length > MAX_FRAME_CHARS) throw tooLong();
        from = to;
      };

      let at = overshoot && skipString(text, overshoot - 1);
      while (at < text.length) {
        const code = text.charCodeAt(at++);
        if (code === QUOTE) {
          at = skipString(text, at);
        } else if ((code | CURLY) === OPEN) {
          if (++depth > MAX_DEPTH) throw tooDeep();
          if (depth === ITEMS_DEPTH) {
            keep(at);
            inItems = /"items"\s*:\s*\[$/.test(outline);
            if (inItems) parts.push({ type: 'opening', text: `${outline}]}` });
          } else if (inItems && depth === ITEMS_DEPTH + 1) {
            keep(at - 1);
            outline += '0';
            item = '';
          }
        } else if ((code | CURLY) === CLOSE && --depth === ITEMS_DEPTH && inItems) {
          keep(at);
          parts.push({ type: 'item', text: item as string });
          item = undefined;
        }
      }
      keep(text.length);
      overshoot = at - text.length;
      return parts;
    };

    return concat(
      response$.pipe(mergeMap((event) => (event && typeof event === 'string' ? cut(event) : []))),
      defer((): ListPart[] => [{ type: 'outline', text: outline }]),
    );
  });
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
