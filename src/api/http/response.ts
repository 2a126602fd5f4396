import { type Observable, type OperatorFunction, defer, filter, map, reduce, tap } from 'rxjs';
import { MAX_DEPTH, nestsDeeperThan } from '../../json/value.js';
import { KrmError } from '../error.js';
import { tooDeep, tooLong } from '../framing/limits.js';
import { asStatus, statusError } from '../kubernetes/status.js';
import type { ResponseHead, TransportEvent, TransportRequest } from './transport.js';

/** A whole response. */
interface TextResponse extends ResponseHead {
  readonly text: string;
}

/** Turns JSON text into a value, as `JSON.parse` does. */
export type JsonParser = (text: string) => unknown;

// A Status is small unless it embeds the object, which is at most a few MiB.
const MAX_REFUSAL_CHARS = 2 ** 23;

// Safely below the longest string that a JavaScript engine builds.
const MAX_BODY_CHARS = 2 ** 28;

/** Lets a successful response through, and turns any other into a `KrmError` once its body is in. */
export function rejectFailures(request: TransportRequest): OperatorFunction<TransportEvent, TransportEvent> {
  return (events$) =>
    defer(() => {
      let refusal: ResponseHead | undefined;
      let text = '';
      const refuse = (): void => {
        if (refusal) throw refusalError(request, refusal, text);
      };
      return events$.pipe(
        filter((event) => {
          if (typeof event !== 'string') refusal = checkHead(event, request);
          else if (refusal && (text += event).length > MAX_REFUSAL_CHARS) refuse();
          return !refusal;
        }),
        // The status is the answer, even when the connection breaks before the body ends.
        tap({ complete: refuse, error: refuse }),
      );
    });
}

/** Returns the head of a refusal. Throws for an answer that did not come from Kubernetes at all. */
function checkHead(head: ResponseHead, { headers }: TransportRequest): ResponseHead | undefined {
  if (head.status >= 400) return head;
  // A browser reports a redirect that it did not follow as status 0.
  if (head.status < 200 || head.status >= 300) throw notKubernetes('a redirect', head.status);
  const type = head.headers['content-type'];
  if (type?.includes('html')) throw notKubernetes('an HTML page', head.status);
  if (type?.includes('event-stream') && !headers.accept?.includes('event-stream')) {
    throw notKubernetes("a gateway's stream", head.status);
  }
  return undefined;
}

function refusalError({ kind, method }: TransportRequest, head: ResponseHead, text: string): KrmError {
  const status = asStatus(tryParse(text));
  if (head.status === 404 && method === 'GET' && kind !== 'read') {
    const hint =
      'no such resource. Check the proxy path, group, version and plural, and that its CRD is installed.';
    return statusError(head, status, hint);
  }
  return statusError(head, status, method === 'GET' ? status?.message : undefined);
}

function notKubernetes(what: string, httpStatus?: number): KrmError {
  const message = `Expected JSON but got ${what}. The session may have ended at a sign-in page, or the proxy path is wrong.`;
  return new KrmError('UNEXPECTED_RESPONSE', message, { httpStatus });
}

/** Gathers a response into one value. */
function collectResponse(events$: Observable<TransportEvent>): Observable<TextResponse> {
  return events$.pipe(
    reduce<TransportEvent, TextResponse>(
      (response, event) => {
        if (typeof event !== 'string') return { ...event, text: '' };
        if (response.text.length > MAX_BODY_CHARS) throw tooLong(MAX_BODY_CHARS);
        return { ...response, text: response.text + event };
      },
      { status: 0, headers: {}, text: '' },
    ),
  );
}

/** Gathers a response and decodes its body. */
export function jsonBody(events$: Observable<TransportEvent>): Observable<unknown> {
  return collectResponse(events$).pipe(map(({ text }) => decodeJson(text)));
}

/** Parses JSON from a server, and holds it to the limit on nesting. */
export function decodeJson(text: string): unknown {
  const value = parseJson(text);
  if (nestsDeeperThan(value, MAX_DEPTH)) throw tooDeep();
  return value;
}

/** Parses JSON from a server. The parser's own error is dropped, because it quotes the text. */
export function parseJson(text: string, parse?: JsonParser): unknown {
  // Trimming drops a byte order mark, which a proxy may add.
  const value = tryParse(text.trim(), parse);
  if (value !== undefined) return value;
  if (/^\s*</.test(text)) throw notKubernetes('an HTML page');
  throw new KrmError('BAD_FRAME', 'The server sent something that is not valid JSON.');
}

/** The parsed text, or `undefined` when it is not JSON. */
export function tryParse(text: string, parse: JsonParser = JSON.parse): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}
