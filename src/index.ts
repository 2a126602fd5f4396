/**
 * Watches, drafts and saves. It needs only rxjs.
 *
 * - To watch: {@link nativeSource}, {@link LiveResourceStore}, {@link liveQuery} and {@link StorePool}.
 * - To edit: {@link conditionalEditors}, {@link Editor}, {@link EditorState} and {@link EditorOptions}.
 * - To save: {@link SaveOutcome}, {@link commit}, {@link autosave} and {@link patchObject}.
 * - For another backend: {@link customSource}, {@link resumeFromCheckpoint} and {@link reconnectWithBackoff}.
 *
 * @module krm-rx
 */

// Each folder lists what it makes public.
export * from './json/public.js';
export * from './api/public.js';
export * from './streams/public.js';
export * from './store/public.js';
export * from './draft/public.js';
export * from './editor/public.js';
export * from './objects/public.js';
