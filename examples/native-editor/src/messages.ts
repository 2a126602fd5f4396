import type { ConnectionState, EditorState } from 'krm-rx';
import type { Remark } from './dom.js';
import type { Settings } from './settings.js';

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
      return ['plain', 'Disconnected. Reload to connect again.'];
    default:
      return ['plain', 'Loading…'];
  }
}

/** The one thing that a person most needs to know about their draft. */
export function describeState(state: EditorState, connection: ConnectionState): Remark {
  return describeConnection(connection, state) ?? describePhase(state) ?? describeOutcome(state);
}

function describeConnection(connection: ConnectionState, { phase }: EditorState): Remark | undefined {
  switch (connection.status) {
    case 'live':
      return undefined;
    case 'closed': {
      const doubt = phase === 'idle' ? '' : ' The last save may have been made.';
      return ['plain', `Disconnected.${doubt} Copy any edits that you need, then reload to connect again.`];
    }
    case 'terminal':
      return ['bad', `The watch has stopped, and your draft is kept. ${connection.error.message}`];
    default:
      return ['warn', 'Catching up with the server. You can keep typing, and save once the watch is live.'];
  }
}

function describePhase({ phase, outcome, conflicts }: EditorState): Remark | undefined {
  if (phase === 'writing') return ['info', 'Saving…'];
  if (phase === 'reading') return ['info', "Reading the server's state…"];
  // A read can learn this before the watch does.
  if (outcome?.type === 'unavailable') return ['bad', 'This object has been deleted or replaced.'];
  if (conflicts.length > 0) {
    return ['warn', `${count(conflicts, 'conflict')} to resolve before you can save.`];
  }
  if (phase === 'awaiting-echo') return ['info', 'Accepted. Waiting for the watch to deliver it…'];
  if (phase !== 'unconfirmed') return undefined;

  const advice = 'Nothing more is written until the current state is confirmed.';
  if (outcome?.type === 'unknown') {
    return ['warn', `The save may or may not have been made. ${advice} ${outcome.error.message}`];
  }
  if (outcome?.type === 'read-failed') return ['bad', `The read failed. ${advice} ${outcome.error.message}`];
  if (outcome?.type === 'saved') return ['warn', `Accepted, but the watch has not delivered it. ${advice}`];
  return ['warn', advice];
}

function describeOutcome({ outcome, changes, notKept }: EditorState): Remark {
  const dirty = changes.length > 0;
  const pending = dirty ? `${count(changes, 'unsaved edit')}.` : 'No unsaved edits.';
  const tone = dirty ? 'info' : 'good';

  if (outcome?.type === 'saved') {
    const warnings = outcome.warnings.map((warning) => ` Warning: ${warning}`).join('');
    if (notKept.length > 0) return ['warn', `The server did not keep ${count(notKept, 'edit')}.${warnings}`];
    return [warnings ? 'warn' : tone, (dirty ? pending : 'Saved.') + warnings];
  }
  if (outcome?.type === 'confirmed')
    return [tone, `Confirmed: the form builds on the server's state. ${pending}`];

  if (dirty && outcome?.type === 'version-stale') {
    return [
      'warn',
      'Not saved: the object had changed. Your edits now build on it. Review, then save again.',
    ];
  }
  if (dirty && outcome?.type === 'recovering') {
    return ['warn', 'Not saved: the page was catching up with the server. Review, then save again.'];
  }
  if (dirty && (outcome?.type === 'refused' || outcome?.type === 'read-failed')) {
    return ['bad', `Not saved, and your draft is kept. ${outcome.error.message}`];
  }
  return [dirty ? 'info' : 'plain', pending];
}

function count(items: readonly unknown[], noun: string): string {
  return `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
}
