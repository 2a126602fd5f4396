import { MACHINERY_PATHS, SERVER_OWNED_PATHS } from '../../api/kubernetes/machinery.js';
import { type Path, overlaps, upToList } from '../../json/path.js';
import type { Draft } from '../draft.js';
import { storedPath } from '../string-data.js';

const MAINTAINED = /* @__PURE__ */ MACHINERY_PATHS.concat(SERVER_OWNED_PATHS);

/** Why a path cannot be edited, or `undefined` when it can. */
export function whyReadOnly(draft: Draft, path: Path): string | undefined {
  const { policy, server, redacted, replacements, omitted } = draft;
  const written = upToList(path);
  const stored = storedPath(server, written);
  const guard = (what: string, paths: readonly Path[]): string | undefined => {
    const hit = paths.find((other) => overlaps(stored, other));
    if (!hit) return undefined;
    return hit.length > stored.length ? `it holds ${what}, so edit it one key at a time` : `it is ${what}`;
  };
  const withheld = [
    ...redacted.map((record) => record.path),
    ...replacements.map(({ key }) => ['data', key]),
  ];
  return (
    guard('a field that Kubernetes maintains', MAINTAINED) ??
    guard('a redacted value', withheld) ??
    guard('a field that the source omits', omitted) ??
    (policy.isEditable(written) ? undefined : 'the edit policy does not allow it')
  );
}
