import { asyncScheduler } from 'rxjs';
import { KrmError } from '../../api/error.js';
import type { Scope } from '../../api/kubernetes/scope.js';
import { member } from '../../json/value.js';
import { type Unreadable, checkSaved } from './check-saved.js';
import type { SavedDraft } from './saved-draft.js';

/** The part of Web Storage that drafts need. */
export interface DraftStorage {
  readonly length: number;
  key(index: number): string | null;
  getItem(name: string): string | null;
  setItem(name: string, value: string): void;
  removeItem(name: string): void;
}

/** Where drafts are kept. */
export interface DraftLocation {
  /** `sessionStorage` or `localStorage`. Where a browser blocks storage, naming it throws, so pass a function. */
  readonly storage: DraftStorage | (() => DraftStorage);
  /** Names the cluster and the login. Drafts are restored only under the key that they were stored with. */
  readonly key: string;
}

/** One stored draft. */
export interface Item {
  readonly name: string;
  readonly savedAt: number;
  readonly draft: SavedDraft;
}

const PREFIX = 'krm-rx.draft:';

// Part of the stored format, and so not taken from `scopeKey`, which is free to change.
const SCOPE_PARTS = [
  'group',
  'version',
  'resource',
  'namespace',
  'name',
  'labelSelector',
  'fieldSelector',
] as const;

/** The items of one key. Each page writes items of its own, so none replaces another's. Any call may throw. */
export class Shelf {
  readonly #storage: () => DraftStorage;
  readonly #key: string;

  constructor({ storage, key }: DraftLocation) {
    if (typeof key !== 'string' || !key)
      throw new KrmError('INVALID_ARGUMENT', 'key must be text that names the cluster and the login.');
    if (typeof storage !== 'function' && typeof (storage as DraftStorage | undefined)?.setItem !== 'function')
      throw new KrmError('INVALID_ARGUMENT', 'storage must be a Web Storage, or a function that gives one.');
    this.#storage = typeof storage === 'function' ? storage : () => storage;
    this.#key = key;
  }

  /** The name under which one page keeps its draft of one object. */
  nameOf(scope: Scope, uid: string, page: string): string {
    return PREFIX + JSON.stringify([this.#key, collectionOf(scope), uid, page]);
  }

  /** The names of all items, or of those of one scope. */
  names(scope?: Scope): string[] {
    const storage = this.#storage();
    const start = `${PREFIX}${JSON.stringify(scope ? [this.#key, collectionOf(scope)] : [this.#key]).slice(0, -1)},`;
    const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
    return names.filter((name) => name.startsWith(start));
  }

  has(name: string): boolean {
    return this.#storage().getItem(name) !== null;
  }

  /** An item, or `undefined` if it has gone. */
  read(name: string): Item | Unreadable | undefined {
    const text = this.#storage().getItem(name);
    if (text === null) return undefined;
    const value = parsed(text);
    const [savedAt, draft] = [member(value, 'savedAt'), checkSaved(value)];
    if (typeof draft === 'string') return draft;
    return typeof savedAt === 'number' && draft.object.uid === uidIn(name)
      ? { name, savedAt, draft }
      : 'damaged';
  }

  write({ name, savedAt, draft }: Item): void {
    this.#storage().setItem(name, JSON.stringify({ ...draft, savedAt }));
  }

  remove(name: string): void {
    this.#storage().removeItem(name);
  }
}

/** How long an item is kept unless the page says otherwise: a week. */
export const DEFAULT_MAX_AGE_MS = 604_800_000;

/** True when no page has stored an item for longer than `maxAgeMs`. */
export function isExpired({ savedAt }: Item, maxAgeMs: number): boolean {
  return asyncScheduler.now() - savedAt > maxAgeMs;
}

/** The UID in an item's name. */
export function uidIn(name: string): string | undefined {
  const parts = parsed(name.slice(PREFIX.length));
  return Array.isArray(parts) && typeof parts[2] === 'string' ? parts[2] : undefined;
}

/** The scope in an item's name. */
export function scopeIn(name: string): Scope | undefined {
  const parts = parsed(name.slice(PREFIX.length));
  const collection: unknown = Array.isArray(parts) ? parts[1] : undefined;
  if (!Array.isArray(collection) || !collection.every((part) => typeof part === 'string')) return undefined;
  const entries = SCOPE_PARTS.map((part, index) => [part, collection[index]]).filter(([, text]) => text);
  return Object.fromEntries(entries) as Scope;
}

function collectionOf(scope: Scope): string[] {
  return SCOPE_PARTS.map((part) => scope[part] ?? '');
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
