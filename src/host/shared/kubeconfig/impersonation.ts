import { utf8Bytes } from '../../../api/bytes.js';
import { isList, isMap } from '../../../json/value.js';
import { type HeaderLines, actorHeaders, isName } from '../identity.js';
import type { Entry } from './entry.js';

const areNames = (value: unknown): value is readonly string[] => isList(value) && value.every(isName);

/**
 * The headers that kubectl sends for a kubeconfig user's `as`, `as-uid`, `as-groups` and `as-user-extra`.
 * Throws for fields that cannot be applied.
 */
export function impersonationOf(entry: Entry): HeaderLines {
  const [user = '', uid = '', groups = [], extra = {}] = ['as', 'as-uid', 'as-groups', 'as-user-extra'].map(
    (field) => entry.value(field),
  );
  if (user !== '' && !isName(user)) throw entry.fault('as must be a name');
  if (uid !== '' && !isName(uid)) throw entry.fault('as-uid must be text');
  if (!areNames(groups)) throw entry.fault('as-groups must be a list of names');
  if (!isMap(extra)) throw entry.fault('as-user-extra must be a map of lists of text');
  const extras = Object.entries(extra).map(([key, values]): [string, string[]] => {
    if (!isName(key) || !areNames(values)) throw entry.fault('as-user-extra must be a map of lists of text');
    return [`impersonate-extra-${escapeKey(key)}`, values.map(utf8Bytes)];
  });

  if (user === '') {
    const stray = uid ? 'as-uid' : groups.length > 0 ? 'as-groups' : extras.length > 0 && 'as-user-extra';
    if (stray) throw entry.fault(`${stray} needs as, the user to impersonate`);
    return {};
  }
  return {
    ...actorHeaders({ as: 'impersonate', user, groups }),
    ...(uid && { 'impersonate-uid': utf8Bytes(uid) }),
    ...Object.fromEntries(extras),
  };
}

/** A key as part of a header's name, which cannot hold the brackets that a URL can. */
function escapeKey(key: string): string {
  return encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
}
