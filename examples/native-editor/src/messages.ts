import { type ConnectionState, type EditorState, managedBy } from 'krm-rx';
import type { Remark } from './dom.js';
import type { Settings } from './settings.js';

const TOOLS: Record<string, string> = { 'argo-cd': 'Argo CD ', flux: 'Flux ', helm: 'Helm ' };

/** What stands in for the form until the object is found. */
export function describeAbsence(connection: ConnectionState, { kind, namespace, name }: Settings): Remark {
  switch (connection.status) {
    case 'live':
      return [
        'plain',
        `There is no ${kind} named ${name} in ${namespace}. It opens here once it is created.`,
      ];
    case 'retrying':
      return ['warn', `Still trying to connect. ${connection.error.message}`];
    case 'terminal':
      return ['bad', connection.error.message];
    case 'closed':
      return ['plain', 'Disconnected.'];
    default:
      return ['plain', 'Loading…'];
  }
}

/** What may revert an edit, once there is one to save. */
export function describeManager({ server, changes }: EditorState): string {
  const by = changes.length > 0 ? managedBy(server) : undefined;
  if (!by) return '';
  const tool = TOOLS[by.type] ?? '';
  return `The ${tool}${by.kind} ${by.name} manages this object, and may revert your edit.`;
}

/** The one thing that a person most needs to know now. An outcome only adds details to what the state says. */
export function describeState(state: EditorState, connection: ConnectionState): Remark {
  return describeConnection(connection, state) ?? describePhase(state) ?? describeLastSave(state);
}

function describeConnection(connection: ConnectionState, { phase }: EditorState): Remark | undefined {
  switch (connection.status) {
    case 'live':
      return undefined;
    case 'closed': {
      const doubt = phase === 'idle' ? '' : ' The last save may have been made.';
      return ['plain', `Disconnected.${doubt} Reconnect to go on.`];
    }
    case 'terminal':
      return ['bad', `The watch has stopped, and your draft is kept. ${connection.error.message}`];
    default:
      return ['warn', 'Catching up with the server. You can keep typing, and save once the watch is live.'];
  }
}

function describePhase({ blockedBy, phase, lastSave, outcome, conflicts }: EditorState): Remark | undefined {
  if (blockedBy === 'busy') return ['info', phase === 'writing' ? 'Saving…' : "Reading the server's state…"];
  // A read can learn this before the watch does.
  if (blockedBy === 'unavailable' || (lastSave && outcome?.type === 'unavailable')) {
    return ['bad', 'This object has been deleted or replaced.'];
  }
  if (blockedBy === 'draft-conflict') {
    return ['warn', `${count(conflicts, 'conflict')} to resolve before you can save.`];
  }
  if (phase === 'awaiting-echo') return ['info', 'Accepted. Waiting for the watch to deliver it…'];
  if (phase !== 'unconfirmed') return undefined;

  const advice = 'Nothing more is written until the current state is confirmed.';
  const cause = outcome && 'error' in outcome ? ` ${outcome.error.message}` : '';
  if (outcome?.type === 'read-failed') return ['bad', `The read failed. ${advice}${cause}`];
  return lastSave === 'unknown'
    ? ['warn', `The save may or may not have been made. ${advice}${cause}`]
    : ['warn', `Accepted, but the watch has not delivered it. ${advice}`];
}

/** The person's next action clears `lastSave`, and with it all that is said here about the save. */
function describeLastSave({ lastSave, outcome, changes, notKept }: EditorState): Remark {
  const dirty = changes.length > 0;
  const pending = dirty ? `${count(changes, 'unsaved edit')}.` : 'No unsaved edits.';
  if (!lastSave) return [dirty ? 'info' : 'plain', pending];

  const warnings =
    outcome?.type === 'saved' ? outcome.warnings.map((text) => ` Warning: ${text}`).join('') : '';
  if (notKept.length > 0) return ['warn', `The server did not keep ${count(notKept, 'edit')}.${warnings}`];
  switch (lastSave) {
    case 'stored': {
      const tone = dirty ? 'info' : 'good';
      if (outcome?.type === 'confirmed') return [tone, `Confirmed: the save was stored. ${pending}`];
      return [warnings ? 'warn' : tone, (dirty ? `The save was stored. ${pending}` : 'Saved.') + warnings];
    }
    case 'partly-stored':
      return ['warn', `Only part of the save was stored. ${pending}`];
    case 'unknown':
      return [
        'warn',
        `The server has other values now, so the save may or may not have been made. ${pending}`,
      ];
    case 'not-stored':
      if (outcome?.type === 'refused')
        return ['bad', `Not saved, and your draft is kept. ${outcome.error.message}`];
      if (outcome?.type === 'confirmed') return ['warn', `Confirmed: the save was not stored. ${pending}`];
      return outcome?.type === 'version-stale'
        ? ['warn', 'Not saved: the object had changed. Your edits now build on it. Review, then save again.']
        : ['warn', `Not saved. ${pending}`];
  }
}

function count(items: readonly unknown[], noun: string): string {
  return `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
}
