import type { IncomingMessage } from 'node:http';
import { type Duplex, Writable } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { BINARY_PROTOCOL } from '../../api/http/transport.js';
import type { Framing } from '../shared/exchange.js';

const NORMAL_CLOSURE = 1000;
const UNSUPPORTED_DATA = 1003;
const NEWLINE = 10;

// A client has nothing to say on a stream, so its messages need only be large enough to be refused.
const MAX_MESSAGE_BYTES = 1024;

interface HandshakeOutcomes {
  /** `accept` completes the handshake, and gives a stream whose bytes are sent as messages. */
  readonly valid: (accept: (framing?: Framing) => Writable) => void;
  readonly invalid: (reason: string) => void;
}

/** Checks a WebSocket handshake, and leaves it to the caller to accept or refuse. */
export function checkHandshake(
  request: IncomingMessage,
  socket: Duplex,
  head: Uint8Array | undefined,
  { valid, invalid }: HandshakeOutcomes,
): void {
  // ws also takes the draft version 8, whose origin is in another header than the one that is checked.
  if (request.headers['sec-websocket-version'] !== '13') {
    invalid('Unsupported Sec-WebSocket-Version header');
    return;
  }
  // When the client has left by the time it is accepted, this stays the socket, which is then destroyed.
  let output: Writable = socket;
  let chosen: Framing | undefined;
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    autoPong: false,
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols: (offers) =>
      [...offers].find((offer) => isPlainLabel(offer) || (chosen === 'bytes' && offer === BINARY_PROTOCOL)) ??
      false,
    verifyClient: (_, decide) =>
      valid((framing) => {
        chosen = framing;
        decide(true);
        return output;
      }),
  });
  server.on('wsClientError', ({ message }) => invalid(message));
  server.handleUpgrade(request, socket, Buffer.from(head ?? []), (webSocket) => {
    answerClient(webSocket, socket);
    output = messageWriter(webSocket, socket, chosen);
  });
}

/**
 * A page that sends a credential as a subprotocol offers a label beside it, since a browser needs one offer
 * echoed. Kubernetes' own names, such as `base64.binary.k8s.io`, carry a token or ask for another encoding.
 */
function isPlainLabel(offer: string): boolean {
  return /^[\w.-]+$/.test(offer) && !offer.includes('k8s.io') && !offer.startsWith('base64url.bearer.');
}

function answerClient(webSocket: WebSocket, socket: Duplex): void {
  // ws itself closes a connection that breaks the protocol, with the code that says why.
  webSocket.on('error', () => undefined);
  webSocket.on('message', () => webSocket.close(UNSUPPORTED_DATA));
  webSocket.on('ping', (data) => {
    // Answers to a client that pings without reading would pile up.
    if (!socket.writableNeedDrain) webSocket.pong(data);
  });
}

/**
 * Sends one text message a line, as the API server's own WebSocket does. A line that spans writes goes out in
 * fragments, so nothing is held back however large an event is. A log goes out as it comes, in binary messages: a
 * browser would hold a whole line of any length, and close the socket at a text that is not UTF-8.
 */
function messageWriter(webSocket: WebSocket, socket: Duplex, framing: Framing = 'lines'): Writable {
  const writer = new Writable({
    write(bytes: Buffer, _encoding, done) {
      // Whatever is sent in this turn leaves in one system call.
      socket.cork();
      process.nextTick(() => socket.uncork());
      if (framing === 'bytes') webSocket.send(bytes);
      else {
        for (const piece of linesOf(bytes))
          webSocket.send(piece, { binary: false, fin: piece.at(-1) === NEWLINE });
      }
      if (socket.writableNeedDrain) socket.once('drain', done);
      else done();
    },
    final(done) {
      webSocket.close(NORMAL_CLOSURE);
      done();
    },
    destroy(_error, done) {
      // Without a close frame the client sees an abnormal end, which is what happened.
      if (!this.writableFinished) webSocket.terminate();
      done(null);
    },
  });
  socket.once('close', () => writer.destroy());
  return writer;
}

/** Cuts after each line. Blank lines stay with the line before, so a server-sent event is one piece. */
function* linesOf(bytes: Buffer): Generator<Buffer> {
  for (let start = 0; start < bytes.length;) {
    let end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    while (bytes[end] === NEWLINE) end++;
    yield bytes.subarray(start, end);
    start = end;
  }
}
