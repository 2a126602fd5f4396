export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** An object with both kinds of machinery. */
export const STORED = {
  metadata: {
    uid: 'u1',
    resourceVersion: '7',
    managedFields: [{ manager: 'kubectl' }],
    annotations: { [LAST_APPLIED]: '{"kind":"ConfigMap"}', note: 'old' },
  },
  data: { a: 'old', b: 'old' },
};

export const machineryOf = ({ metadata }: any) => [
  metadata?.managedFields,
  metadata?.annotations?.[LAST_APPLIED],
];

/** Whether a validator lets a body through. Anything but a refusal is a fault, and is thrown. */
export function accepts(validate) {
  try {
    validate();
    return true;
  } catch (error) {
    if (error.code !== 'BAD_REQUEST') throw error;
    return false;
  }
}
