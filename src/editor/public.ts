export type { EditorLookup } from './by-name.js';
export { type Editors, conditionalEditors } from './conditional-editors.js';
export type { Editor } from './editor.js';
export type { EditorOptions } from './options.js';
export type { SaveOutcome } from './outcome.js';
export { echoTimeoutToConfirm } from './session/echo-timeout-to-confirm.js';
export { sharedEditors } from './shared-editors.js';
export type { EditorState } from './state.js';
export { type AutosaveOptions, autosave } from './workflows/autosave.js';
export { type CommitOptions, type CommitOutcome, commit } from './workflows/commit.js';
export type { EditorHolder } from './workflows/editor-holder.js';
export { type PreviewOutcome, preview } from './workflows/preview.js';
export { type SecretValue, secretValue, secretValues, setSecretValue } from './secret-values.js';
export {
  type UndoHistory,
  type UndoOptions,
  type UndoState,
  undoHistory,
} from './workflows/undo/undo-history.js';
export { exportDraft } from './storage/export-draft.js';
export {
  type DraftPersistence,
  type PersistOptions,
  clearDrafts,
  persistDrafts,
} from './storage/persist-drafts.js';
export { type RestoreOutcome, restoreDraft } from './storage/restore-draft.js';
export type { SavedDraft } from './storage/saved-draft.js';
export type { DraftLocation, DraftStorage } from './storage/shelf.js';
export type { DraftProblem, PersistenceState } from './storage/storage-report.js';
export type { TimelineEntry } from './timeline/entry.js';
export { type FormatTimelineOptions, formatTimeline } from './timeline/format-timeline.js';
export { timeline } from './timeline/timeline.js';
