import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { refusal, refusalResponse } from '../shared/refusal.js';
import type { UpstreamResponse } from '../shared/upstream.js';
import { responseHeaders } from './relay.js';
import { OPCODE, closeFrame, decodeFrame, encodeFrame, lineFramer } from './websocket-frames.js';

const HANDSHAKE_GUID = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
const NORMAL_CLOSURE = 1000;
const UNSUPPORTED_DATA = 1003;

// How long a browser has to close its side after the host has closed its own.
const LINGER_MS = 5000;

/** The headers that accept a WebSocket handshake. Throws a refusal for a request that is not one. */
export function handshakeHeaders({ headers }: IncomingMessage): Record<string, string> {
  const { upgrade, 'sec-websocket-key': key = '', 'sec-websocket-version': version } = headers;
  if (upgrade?.toLowerCase() !== 'websocket' || version !== '13' || !/^[A-Za-z\d+/]{22}==$/.test(key)) {
    throw refusal(400, 'The only upgrade is to a WebSocket of version 13.');
  }
  // A browser fails unless one of its offers is echoed. An offer that carries a token is not for echoing.
  const protocol = headers['sec-websocket-protocol']
    ?.split(/\s*,\s*/)
    .find((offer) => /^[\w.-]+$/.test(offer) && !offer.startsWith('base64url.bearer.'));
  return {
    upgrade: 'websocket',
    connection: 'Upgrade',
    'sec-websocket-accept': createHash('sha1')
      .update(key + HANDSHAKE_GUID)
      .digest('base64'),
    ...(protocol && { 'sec-websocket-protocol': protocol }),
  };
}

/** Fails a handshake with the host's own Status. */
export function refuseUpgrade(socket: Duplex, error: unknown): void {
  const { status, headers, body } = refusalResponse(error);
  writeHead(socket, status, { ...headers, connection: 'close' });
  finish(socket, body);
}

/** Carries a plain upstream watch as a WebSocket. When the cluster refused it, that fails the handshake. */
export async function relayAsWebSocket(
  answer: UpstreamResponse,
  socket: Duplex,
  accepted: Readonly<Record<string, string>>,
): Promise<void> {
  if (answer.status !== 200) {
    writeHead(socket, answer.status, { ...responseHeaders(answer, 'watch'), connection: 'close' });
    await pipeline(answer.body, socket).catch(() => undefined);
    finish(socket);
    return;
  }
  writeHead(socket, 101, accepted);
  answerControlFrames(socket, (code) => {
    finish(socket, closeFrame(code));
    answer.body.destroy();
  });
  try {
    await sendLines(answer.body, socket);
    finish(socket, closeFrame(NORMAL_CLOSURE));
  } catch {
    // Without a close frame the browser sees an abnormal end, which is what happened.
    if (!socket.writableEnded) socket.destroy();
  }
}

async function sendLines(body: Readable, socket: Duplex): Promise<void> {
  const frame = lineFramer();
  const gone = new AbortController();
  socket.once('close', () => gone.abort());
  for await (const chunk of body) {
    if (!socket.writable) return;
    if (!socket.write(frame(chunk as Uint8Array))) await once(socket, 'drain', { signal: gone.signal });
  }
}

function answerControlFrames(socket: Duplex, close: (code: number) => void): void {
  let pending: Buffer = Buffer.alloc(0);
  socket.on('data', (chunk: Buffer) => {
    if (!socket.writable) return;
    pending = Buffer.concat([pending, chunk]);
    for (let frame = decodeFrame(pending); frame.type !== 'incomplete'; frame = decodeFrame(pending)) {
      if (frame.type === 'unexpected') {
        close(UNSUPPORTED_DATA);
        return;
      }
      if (frame.opcode === OPCODE.close) {
        close(NORMAL_CLOSURE);
        return;
      }
      // Answers to a peer that pings without reading would pile up.
      if (frame.opcode === OPCODE.ping && !socket.writableNeedDrain) {
        socket.write(encodeFrame(OPCODE.pong, frame.payload));
      }
      pending = frame.rest;
    }
  });
}

function writeHead(socket: Duplex, status: number, headers: Readonly<Record<string, string>>): void {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  socket.write(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines.join('')}\r\n`, 'latin1');
}

/** Sends the last bytes, and frees the socket even if the peer never closes its side. */
function finish(socket: Duplex, last?: string | Buffer): void {
  if (socket.destroyed) return;
  if (socket.writable) socket.end(last);
  const timer = setTimeout(() => socket.destroy(), LINGER_MS).unref();
  socket.once('close', () => clearTimeout(timer));
}
