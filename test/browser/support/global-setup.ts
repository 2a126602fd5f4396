/** Browsers load the built library, so it must be as new as the source. */
export default async function setup() {
  await import('../../../scripts/build-if-stale.mjs');
}
