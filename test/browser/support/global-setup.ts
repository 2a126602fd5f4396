/** Browsers load the built library and page, so those must be as new as the source. */
export default async function setup() {
  await import('../../../scripts/build-if-stale.mjs');
  await import('../../../examples/native-editor/build.mjs');
}
