/**
 * Collections and editors as signals, and forms that are bound to drafts. Start with {@link provideKrm}.
 *
 * It needs `@angular/core` and `@angular/common` 21 or later, and imports neither `@angular/forms` nor
 * `@angular/router`. The rules for Signal Forms are in `krm-rx/angular/signal-forms`, which needs `@angular/forms`.
 *
 * @module krm-rx/angular
 */

export { type FieldSignal, type FieldSignalOptions, fieldSignal } from './field-signal.js';
export { bindControl } from './forms/bind-control.js';
export type { BindableArray, BindableControl, KrmControlErrors } from './forms/controls.js';
export { type Conversion, type KeyedRowsOptions, converted, keyedRows } from './forms/declarations.js';
export { krmInterceptor } from './http/divert.js';
export { KRM_REQUEST_KIND } from './http/intercepted-transport.js';
export type { InjectedDraft } from './binding.js';
export type { CollectionState, CollectionStatus, ScopeError } from './collection-state.js';
export type { InjectEditorOptions } from './editor-options.js';
export type { EditorStatus } from './editor-view.js';
export { type InjectedCan, injectCan } from './inject-can.js';
export { type InjectedCollection, injectCollection } from './inject-collection.js';
export { injectEditor } from './inject-editor.js';
export type { InjectedEditor } from './injected-editor.js';
export { type InjectedQuery, injectQuery } from './inject-query.js';
export { leavePageGuard } from './leave-page.js';
export { injectNewObject } from './new-object/inject-new-object.js';
export type { InjectedNewObject } from './new-object/injected-new-object.js';
export type { NewObjectOptions } from './new-object/send-new-object.js';
export type { KrmOptions } from './options.js';
export { type Krm, injectKrm, provideKrm, provideKrmTesting } from './provide-krm.js';
export { type KrmFeature, withStoredDrafts } from './stored-drafts.js';
