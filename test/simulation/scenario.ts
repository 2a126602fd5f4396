import type { EditorOptions } from '../../src/index.js';
import type { Fault, WatchEnding } from '../../src/testing/index.js';
import type { Kind } from './kinds.js';
import type { Path } from './oracles/fields.js';

/**
 * What somebody does to a field. Three texts are looked up when the step runs: `=server`, and `=sent` and
 * `=back`, which are the field in the last save and before it. For other writers, `=back` is the value before
 * the last change, and `=sent` is what the first client's draft holds.
 */
export type Change =
  | { do: 'set'; path: Path; value: unknown }
  | { do: 'remove' | 'reverse'; path: Path }
  | { do: 'rename'; path: Path; to: string }
  | { do: 'line'; path: Path; key: string; value: string };

/** What a person does. `autosave` and `remount` switch something on or off, and `leave` releases a pooled store. */
export type Action =
  | Change
  | { do: 'revert' | 'keepLocal' | 'tamper'; path: Path }
  | { do: 'save' | 'commit' | 'autosave' | 'confirm' | 'discard' | 'resolve' }
  | { do: 'undo' | 'redo' | 'reload' }
  | { do: 'remount' | 'reconnect' | 'leave' | 'close' };

/** The connection breaks as a write's answer arrives, and the browser sends the request again by itself. */
export interface SentTwice {
  type: 'sent-twice';
  verb: 'patch';
  delayMs: number;
}

export type Step =
  /** With `on`, a subscriber performs the actions during that Observable's next emission. */
  | { client: number; name: string; actions: Action[]; on?: 'state$' | 'outcome$' | 'objectEvents$' }
  | { other: Change | 'churn' | 'delete' | 'finalize' | 'replace' | 'selector' | 'redaction'; name: string }
  | { inject: Fault | SentTwice }
  | { watches: WatchEnding | 'stall' | 'expire' | 'hold' | 'release' }
  | { waitMs: number };

export interface ClientSetup extends EditorOptions {
  latencyMs: number;
  /** Each of its forms starts with `autosave` running. */
  autosave?: boolean;
  /** It calls `save()` from its `state$` subscriber whenever it can. */
  eager?: boolean;
  /** Its lists have no keys. */
  atomic?: boolean;
  /** It sees versions that have no order. */
  opaque?: boolean;
  /** It goes through the gateway, and not the proxy. */
  projected?: boolean;
  /** It takes its store from a pool. */
  pooled?: boolean;
  /** It keeps an undo history, merges texts by line, or stores its drafts and so can reload. */
  undoes?: boolean;
  merges?: boolean;
  persists?: boolean;
}

/** Plain data, so that it can be printed, shrunk and run again. */
export interface Scenario {
  kind: Kind;
  normalising: boolean;
  finalizers: boolean;
  /** Whether the gateway starts with the view that withholds values. */
  redacting: boolean;
  /** Everything is closed in the middle of the faults, and not once they have stopped. */
  abrupt: boolean;
  clients: ClientSetup[];
  steps: Step[];
}
