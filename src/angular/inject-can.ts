import { type Signal, assertInInjectionContext, computed } from '@angular/core';
import { scopeKey } from '../api/kubernetes/scope-key.js';
import type { Scope } from '../api/kubernetes/scope.js';
import { refuseNearMisses } from '../api/near-miss.js';
import { type AccessAnswer, type AccessQuestion, canI } from '../objects/can-i.js';
import { followScopes } from './follow-scopes.js';

/**
 * Whether to offer an action. It is false until there is an answer, and when that is `denied`. After `unknown`
 * it is true, so that the server has the last word. Do not implement it: members may be added.
 */
export interface InjectedCan extends Signal<boolean> {
  /** What `canI` found out. Absent until then, and while there is no question. */
  readonly answer: Signal<AccessAnswer | undefined>;
}

/**
 * Asks what a reactive function gives: a scope with a `verb`, and perhaps a `subresource`. It asks again when the
 * question or the identity changes. This library's proxy answers only with `allowSelfReviews`.
 *
 * @example
 * ```ts
 * import { injectCan } from 'krm-rx/angular';
 *
 * const web = { group: 'apps', version: 'v1', resource: 'deployments', namespace: 'app', name: 'web' };
 *
 * class Scale {
 *   // <button [disabled]="!mayScale()">Scale</button>
 *   readonly mayScale = injectCan(() => ({ ...web, verb: 'patch', subresource: 'scale' }));
 * }
 * ```
 */
export function injectCan(question: () => (Scope & AccessQuestion) | undefined): InjectedCan {
  assertInInjectionContext(injectCan);
  const checked = (): ReturnType<typeof question> => {
    const asked = question();
    refuseNearMisses<AccessQuestion & Pick<Scope, 'group'>>('the question of injectCan()', asked, {
      group: 'string',
      namespace: 'string',
      name: 'string',
      verb: 'string',
      subresource: 'string',
    });
    return asked;
  };
  const { view: answer } = followScopes<AccessAnswer | undefined, Scope & AccessQuestion>(checked, {
    idle: undefined,
    loading: undefined,
    refused: (error) => ({ type: 'unknown', error }),
    open(login, [asked]) {
      const given = asked as Scope & AccessQuestion;
      return canI(login.apiOf(given), given);
    },
    keyOf: (asked) => JSON.stringify([scopeKey(asked), asked.verb, asked.subresource]),
    isWaiting: () => false,
  });
  const offered = computed(() => (answer()?.type ?? 'denied') !== 'denied');
  return Object.assign(offered, { answer });
}
