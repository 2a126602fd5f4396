// An app's minifier cannot shorten property names, as it does not know which are internal. The build does so
// for these. test/unit/short-names.test.ts proves that none is public, a third party's or used as a string.
const INTERNAL = `
  machine edits queue rows cycle doubted batch table receipt values$ emit checkpoint listeners http updates
  continueToken emptyWatches seen wait conclude closed$ follow connect begun objectURL uidOf rowChanged
  statusChanged owed run$ heldBack put segments expired decodeRead prune same clashes arrange parts
  lostFooting keyedPath fits progress settings order running edit`;

const LETTERS = 'etnrioaslcudfphmgvybxwkjqzETNRIOASLCUDFPHMGVYBXWKJQZ';

/** Each internal property with its name in every build. The builds read each other's objects, so it is fixed. */
export const shortNames = Object.fromEntries(
  INTERNAL.trim()
    .split(/\s+/)
    .map((name, index) => [name, LETTERS[index]]),
);
