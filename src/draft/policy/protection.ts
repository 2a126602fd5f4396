import { MACHINERY_PATHS, SERVER_OWNED_PATHS } from '../../api/kubernetes/machinery.js';
import { type Path, overlaps, upToList } from '../../json/path.js';
import type { Draft } from '../draft.js';
import { storedPath } from '../string-data.js';

/** Why a path cannot be edited, or `undefined` when it can. */
export function whyReadOnly({ policy, server, redacted }: Draft, path: Path): string | undefined {
  const written = upToList(path);
  const stored = storedPath(server, written);
  const hits = (paths: readonly Path[]): Path | undefined => paths.find((other) => overlaps(stored, other));
  const owned = hits(MACHINERY_PATHS) ?? hits(SERVER_OWNED_PATHS);
  const hit = owned ?? hits(redacted.map((record) => record.path));
  if (!hit) return policy.isEditable(written) ? undefined : 'the edit policy does not allow it';
  const what = owned ? 'a field that Kubernetes maintains' : 'a redacted value';
  return hit.length > stored.length ? `it holds ${what}, so edit it one key at a time` : `it is ${what}`;
}
