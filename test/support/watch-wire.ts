/** A ConfigMap from its short form: `a@5` is the object named a, with UID uid-a, at version 5. */
export function objectAt(short: string, rest = {}) {
  const [name, resourceVersion] = short.split('@');
  const metadata = { uid: `uid-${name}`, name, namespace: 'app', resourceVersion };
  return { kind: 'ConfigMap', apiVersion: 'v1', metadata, ...rest };
}

/** The short form of an object. */
export const shortForm = ({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`;

/** One page of a list. As in a built-in list, its items have no `kind` and no `apiVersion`. */
export function listBody(resourceVersion: string, objects: (string | object)[], continueToken?: string) {
  const items = objects.map((object) => ({
    ...(typeof object === 'string' ? objectAt(object) : object),
    kind: undefined,
    apiVersion: undefined,
  }));
  const metadata = { resourceVersion, continue: continueToken };
  return JSON.stringify({ kind: 'ConfigMapList', apiVersion: 'v1', metadata, items });
}

/** One line of a watch. */
export function frame(type: string, object: string | object) {
  return `${JSON.stringify({ type, object: typeof object === 'string' ? objectAt(object) : object })}\n`;
}

export const bookmark = (resourceVersion: string) => frame('BOOKMARK', { metadata: { resourceVersion } });

/** A Status, as the body of a refusal or the object of an ERROR frame. */
export const failure = (code: number, message = 'refused', details?: object) => ({
  kind: 'Status',
  apiVersion: 'v1',
  status: 'Failure',
  code,
  message,
  details,
});

export const VERSION_TOO_LARGE = failure(504, 'Too large resource version', {
  causes: [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }],
});

/** A connection state in a few words. */
export function describeState(state) {
  if (state.status === 'retrying') return `retry ${state.attempt} in ${state.retryInMs}: ${state.error.code}`;
  return state.status === 'terminal' ? `terminal: ${state.error.code}` : state.status;
}

/** A stream event in a few words. */
export function describeEvent(event) {
  if (event.type === 'connection') return describeState(event.state);
  if (event.type === 'deleted') return `deleted ${(event.identity ?? event.object.metadata).name}`;
  return event.object ? `${event.type} ${shortForm(event.object)}` : event.type;
}

/** A snapshot in a few words: `a@5 b@6 (live)`. */
export const describeSnapshot = ({ objects, connection }) =>
  [...objects.map(shortForm), `(${describeState(connection)})`].join(' ');
