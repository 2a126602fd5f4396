import { LAST_APPLIED } from '../kinds.js';
import { stored } from './fields.js';
import type { Ledger, Oracle } from './ledger.js';
import { targetsOf } from './patches.js';
import type { Write } from './write.js';

const MACHINERY = ['/metadata/managedFields', `/metadata/annotations/${LAST_APPLIED.replace('/', '~1')}`];

/** Invariant 6: a patch touches neither machinery nor a redacted value, nor a parent of one. */
export function cleanPatch({ verdict }: Ledger): Oracle {
  return {
    sent({ body, state }: Write) {
      const guarded = [...MACHINERY, ...state.redacted.map(({ path }) => `/${path.join('/')}`)];
      for (const target of targetsOf(body)) {
        const path = `/${stored(target.slice(1))}/`;
        if (guarded.some((each) => `${each}/`.startsWith(path)))
          verdict.fail('cleanPatch', `the patch writes ${target}`);
      }
    },
  };
}
