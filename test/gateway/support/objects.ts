/** `a@5` is the object named a, with the UID a, at version 5. */
export function objectAt(label: string, fields: any = {}) {
  const [name, resourceVersion] = label.split('@');
  const metadata = { uid: name, name, namespace: 'app', resourceVersion, ...fields.metadata };
  return { apiVersion: 'v1', kind: 'Secret', ...fields, metadata };
}

export const labelOf = ({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`;

export const SSE_HEAD = {
  status: 200,
  headers: { 'content-type': 'text/event-stream', 'x-krm-stream-protocol': '1' },
};

/** One event as a gateway sends it. */
export const sse = (seq, type, fields = {}) => `data: ${JSON.stringify({ seq, type, ...fields })}\n\n`;

/** The events in a stream's text, as far as they are whole. */
export const eventsIn = (text: string): any[] =>
  text
    .split('\n\n')
    .slice(0, -1)
    .filter((frame) => frame.startsWith('data: '))
    .map((frame) => JSON.parse(frame.slice(6)));

/** The fields of an update that the gateway has serialised. */
export const fieldsOf = ({ type, body }) => JSON.parse(`{"type":"${type}"${Buffer.from(body).toString()}`);

/** An event of the wire or of a client in a few words. */
export function summary(event): string {
  const { type, state } = event;
  if (state) return state.error ? `${state.status} ${state.error.code}` : state.status;
  const detail = event.object ? labelOf(event.object) : (event.identity?.uid ?? event.code);
  return detail ? `${type} ${detail}` : type;
}
