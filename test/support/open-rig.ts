import { onTestFinished } from 'vitest';
import { editorRig } from './editor-rig.js';

/** An editor rig that closes with the test. */
export function openRig(object, options?) {
  const rig = editorRig(object, options);
  onTestFinished(() => rig.store.close());
  return rig;
}

/** What a function throws. */
export function thrownBy(action): any {
  try {
    action();
  } catch (error) {
    return error;
  }
  return undefined;
}
