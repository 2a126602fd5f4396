/** The opcodes of RFC 6455 that a watch needs. */
export const OPCODE = { continuation: 0, text: 1, close: 8, ping: 9, pong: 10 } as const;

/** The largest payload of a control frame. A watch expects nothing else from the browser. */
const MAX_CONTROL_BYTES = 125;

const NEWLINE = 10;

/** One frame from server to client, which is never masked. */
export function encodeFrame(opcode: number, payload: Uint8Array, final = true): Buffer {
  const { length } = payload;
  const head = Buffer.alloc(length <= MAX_CONTROL_BYTES ? 2 : length < 2 ** 16 ? 4 : 10);
  head[0] = (final ? 0x80 : 0) | opcode;
  head[1] = head.length === 2 ? length : head.length === 4 ? 126 : 127;
  if (head.length === 4) head.writeUInt16BE(length, 2);
  if (head.length === 10) head.writeUIntBE(length, 4, 6);
  return Buffer.concat([head, payload]);
}

/** A close frame with a status code. */
export function closeFrame(code: number): Buffer {
  return encodeFrame(OPCODE.close, Buffer.from([code >> 8, code & 0xff]));
}

/**
 * Turns a watch's bytes into one text message a line, as the API server's own WebSocket does. A line that
 * spans chunks goes out in fragments, so nothing is held back however large an event is.
 */
export function lineFramer(): (chunk: Uint8Array) => Buffer {
  let midLine = false;
  return (chunk) => {
    const frames: Buffer[] = [];
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      const final = chunk[end - 1] === NEWLINE;
      frames.push(
        encodeFrame(midLine ? OPCODE.continuation : OPCODE.text, chunk.subarray(start, end), final),
      );
      midLine = !final;
      start = end;
    }
    return Buffer.concat(frames);
  };
}

/** The first frame in some bytes from the browser. */
export type ClientFrame =
  | { readonly type: 'incomplete' }
  | { readonly type: 'unexpected' }
  | {
      readonly type: 'control';
      readonly opcode: number;
      readonly payload: Uint8Array;
      readonly rest: Buffer;
    };

/** Reads a close, a ping or a pong. Anything else is `unexpected`, from its first two bytes. */
export function decodeFrame(bytes: Buffer): ClientFrame {
  const [first, second] = bytes;
  if (first === undefined || second === undefined) return { type: 'incomplete' };
  // With the final bit and the mask bit taken off, a set reserved bit or a missing mask is out of range.
  const [opcode, length] = [first ^ 0x80, second ^ 0x80];
  if (opcode < OPCODE.close || opcode > OPCODE.pong || length > MAX_CONTROL_BYTES)
    return { type: 'unexpected' };
  if (bytes.length < 6 + length) return { type: 'incomplete' };
  const payload = bytes.subarray(6, 6 + length).map((byte, at) => byte ^ bytes.readUInt8(2 + (at % 4)));
  return { type: 'control', opcode, payload, rest: bytes.subarray(6 + length) };
}
