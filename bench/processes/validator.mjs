// Validates bodies at the limit, and parses the same text with nothing but JSON.parse.
import { validateGuardedJsonPatch, validateNativeMergePatch } from 'krm-rx/host';
import { answer } from '../child.mjs';
import { cpuMs, median } from '../measure.mjs';
import { MERGE_PATCHES, jsonPatch } from '../workloads/bodies.mjs';

function cpuOf(work) {
  globalThis.gc();
  const startedMs = cpuMs();
  work();
  return cpuMs() - startedMs;
}

function compare(body, validate) {
  // As it comes from a socket: one flat string.
  const text = Buffer.from(body).toString();
  const turns = Array.from({ length: 7 }, () => ({
    parseMs: cpuOf(() => JSON.parse(text)),
    validateMs: cpuOf(() => validate(text)),
  }));
  return {
    ratio: median(turns, ({ parseMs, validateMs }) => validateMs / parseMs),
    validateMs: median(turns, ({ validateMs }) => validateMs),
  };
}

answer({
  compare: (shape) =>
    shape in MERGE_PATCHES
      ? compare(
          `{"metadata":{"uid":"u","resourceVersion":"1"},${MERGE_PATCHES[shape]()}}`,
          validateNativeMergePatch,
        )
      : compare(jsonPatch(), (text) => validateGuardedJsonPatch(text, { resource: 'configmaps' })),
});
