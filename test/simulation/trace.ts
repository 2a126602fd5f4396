import { differences, fieldsOf, idOf } from './oracles/fields.js';
import type { Revision } from './oracles/write.js';

const text = (value) => JSON.stringify(value);

export function describeState(state): string {
  const { server, phase, changes, conflicts, notKept, removed, lastSave } = state;
  const parts = [
    `${server.metadata.name}@${server.metadata.resourceVersion} ${phase}${removed ? ' removed' : ''}`,
    ...(lastSave ? [`lastSave ${lastSave}`] : []),
    ...changes.map(({ path, base, value }) => `${idOf(path)}: ${text(base)} -> ${text(value)}`),
    ...conflicts.map(({ path, theirs }) => `conflict at ${idOf(path)} with ${text(theirs)}`),
    ...notKept.map((path) => `not kept ${idOf(path)}`),
  ];
  return parts.join('; ');
}

export function describeRevision({ before, after, version }: Revision): string {
  const name = `${(after ?? before).metadata.name}@${version}`;
  if (!before || !after) return `${name} ${after ? 'created' : 'deleted'}`;
  const now = fieldsOf(after);
  const changes = differences(fieldsOf(before), now).map((id) => `${id}: ${now.get(id)}`);
  return `${name} ${changes.join('; ')}`;
}
