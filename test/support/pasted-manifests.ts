const yaml = (name) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  script: |\n    echo grüße\n    ---\n`;
const object = (name) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data: { script: 'echo grüße\n---\n' },
});

/** What each of `PASTES` holds. */
export const PASTED = [object('a'), object('b')];

const both = `${yaml('a')}---\n${yaml('b')}`;
const bare = PASTED.map(({ metadata, data }) => ({ metadata, data }));

/** The same two objects, in each form that kubectl reads too. */
export const PASTES: [name: string, text: string][] = [
  ['two documents', both],
  [
    "Helm's output",
    `---\n# Source: a.yaml\n${yaml('a')}---\n# Source: empty.yaml\n--- # b\n${yaml('b')}---\n`,
  ],
  ['text from Windows', `\ufeff${both.replaceAll('\n', '\r\n')}`],
  ['joined files that each have a byte order mark', `\ufeff${yaml('a')}---\n\ufeff${yaml('b')}`],
  ['JSON objects in a row', PASTED.map((each) => JSON.stringify(each, null, '\t')).join('\n')],
  ['JSON lines', PASTED.map((each) => JSON.stringify(each)).join('\r\n')],
  ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', metadata: {}, items: PASTED })],
  ["the API server's list", JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMapList', items: bare })],
];
