import {
  EMPTY,
  type MonoTypeOperatorFunction,
  connect,
  distinctUntilKeyChanged,
  map,
  startWith,
  switchMap,
} from 'rxjs';
import { checkNumbers } from '../../api/options.js';
import type { EditorState } from '../state.js';
import { runningTimer } from './running-timer.js';

/**
 * Over an editor's `state$`, emits the state in which a wait began, once `echoWaitMs` have passed in
 * `awaiting-echo` or in `unconfirmed`. That is the moment to confirm. Only time with a live watch counts, because
 * no echo can arrive without one. Editors use it themselves unless `autoConfirm` is false.
 *
 * @example
 * ```ts
 * import { type Editor, echoTimeoutToConfirm } from 'krm-rx';
 * import { exhaustMap } from 'rxjs';
 *
 * declare const editor: Editor;
 *
 * editor.state$
 *   .pipe(
 *     echoTimeoutToConfirm(2000),
 *     exhaustMap(() => editor.confirm()),
 *   )
 *   .subscribe(({ type }) => console.log(type));
 * ```
 */
export function echoTimeoutToConfirm<State extends Pick<EditorState, 'phase' | 'blockedBy'>>(
  echoWaitMs = 5000,
): MonoTypeOperatorFunction<State> {
  checkNumbers({ echoWaitMs });
  const isLive = ({ blockedBy }: State): boolean => blockedBy !== 'recovering' && blockedBy !== 'unavailable';
  return connect((states$) =>
    states$.pipe(
      distinctUntilKeyChanged('phase'),
      switchMap((state) => {
        if (state.phase !== 'awaiting-echo' && state.phase !== 'unconfirmed') return EMPTY;
        return states$.pipe(
          startWith(state),
          map(isLive),
          runningTimer(echoWaitMs),
          map(() => state),
        );
      }),
    ),
  );
}
