// The unions that a program may switch over without a default. Those documented as open are left out.
import assert from 'node:assert/strict';
import type * as Core from 'krm-rx';
import type { CollectionStatus, EditorStatus } from 'krm-rx/angular';
import type { ActAs, AuditEvent, StreamErrorCode, Verb } from 'krm-rx/host';
import type { AdmissionReview, FakeVerb, WatchEnding } from 'krm-rx/testing';
import type { Holds, Same } from './shared.js';

function describe(outcome: Core.SaveOutcome): string {
  switch (outcome.type) {
    case 'saved':
      return outcome.warnings.join();
    case 'refused':
    case 'unknown':
    case 'read-failed':
      return outcome.error.code;
    case 'unchanged':
    case 'busy':
    case 'confirmed':
    case 'draft-conflict':
    case 'version-stale':
    case 'recovering':
    case 'unavailable':
      return outcome.type;
    default:
      return outcome satisfies never;
  }
}

type Failed = 'refused' | 'unknown';
type Blocked = 'draft-conflict' | 'version-stale' | 'unavailable';

export type Closed = Holds<
  [
    Same<
      Core.CommitOutcome['type'],
      'committed' | 'unchanged' | 'busy' | 'recovering' | 'read-failed' | Blocked | Failed
    >,
    Same<Core.PreviewOutcome['type'], 'previewed' | 'unchanged' | Blocked | Failed>,
    Same<Core.CreateOutcome['type'], 'saved' | Failed>,
    Same<Core.DeleteOutcome['type'], 'saved' | 'unavailable' | Failed>,
    Same<
      Core.ConnectionState['status'],
      'connecting' | 'syncing' | 'live' | 'retrying' | 'terminal' | 'closed'
    >,
    Same<Core.EditorState['phase'], 'idle' | 'writing' | 'awaiting-echo' | 'unconfirmed' | 'reading'>,
    Same<Core.EditorLookup['status'], 'loading' | 'not-found' | 'failed' | 'ready'>,
    Same<Core.StreamEvent['type'], 'reset' | 'added' | 'modified' | 'deleted' | 'synced' | 'connection'>,
    Same<Core.ObjectEvent['type'], 'added' | 'modified' | 'deleted'>,
    Same<Core.Change['kind'], 'add' | 'update' | 'delete'>,
    Same<Core.SecretValue['type'], 'text' | 'binary' | 'invalid'>,
    Same<Core.Projection, 'krm-raw/v1' | 'krm-full/v1' | 'krm-spec/v1'>,
    Same<Core.TransportRequest['method'], 'GET' | 'PATCH' | 'POST' | 'DELETE'>,
    Same<CollectionStatus, 'idle' | 'loading' | 'ready' | 'forbidden' | 'failed'>,
    Same<EditorStatus, CollectionStatus | 'not-found' | 'deleted' | 'replaced'>,
    Same<ActAs, 'token' | 'impersonate' | 'host'>,
    Same<Verb, 'get' | 'list' | 'watch' | 'create' | 'patch' | 'delete'>,
    Same<AuditEvent['verb'], 'create' | 'patch' | 'delete'>,
    Same<AuditEvent['outcome'], 'refused' | 'rejected' | 'accepted' | 'unknown'>,
    Same<
      StreamErrorCode,
      | 'FORBIDDEN'
      | 'UNAUTHENTICATED'
      | 'SCOPE_INVALID'
      | 'SLOW_CONSUMER'
      | 'RESYNC_REQUIRED'
      | 'UPSTREAM_UNAVAILABLE'
      | 'INTERNAL'
    >,
    Same<FakeVerb, Verb | 'update' | 'other'>,
    Same<AdmissionReview['operation'], 'create' | 'update' | 'delete'>,
    Same<WatchEnding, 'error' | 'end' | 'cut'>,
  ]
>;

assert.equal(describe({ type: 'saved', warnings: ['old'] }), 'old');
