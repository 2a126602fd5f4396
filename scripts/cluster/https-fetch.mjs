import { request } from 'node:https';
import { Readable } from 'node:stream';

/** A `fetch` that trusts one certificate and sends one bearer token. The global one cannot be given a CA. */
export function httpsFetch({ url: base, ca, token }) {
  return (url, { method = 'GET', headers, body, signal } = {}) =>
    new Promise((resolve, reject) => {
      const allHeaders = { authorization: `Bearer ${token}`, ...Object.fromEntries(new Headers(headers)) };
      if (body !== undefined) allHeaders['content-length'] = Buffer.byteLength(body);
      request(new URL(url, base), { method, headers: allHeaders, ca, signal, agent: false }, (incoming) => {
        const pairs = Object.entries(incoming.headersDistinct).flatMap(([name, values]) =>
          values.map((value) => [name, value]),
        );
        const status = incoming.statusCode;
        const stream = [204, 304].includes(status) ? null : Readable.toWeb(incoming);
        resolve(new Response(stream, { status, headers: pairs }));
      })
        .on('error', reject)
        .end(body);
    });
}
