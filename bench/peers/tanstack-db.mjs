// A peer resolves only from this folder, so the benchmark imports it through here.
export { BTreeIndex, createCollection, createLiveQueryCollection, eq } from '@tanstack/db';
