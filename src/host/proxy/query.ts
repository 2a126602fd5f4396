import type { Scope } from '../../api/kubernetes/scope.js';
import { refusal } from '../shared/refusal.js';

/** Query parameters that may be forwarded, each given once. */
export type Query = Readonly<Record<string, string | undefined>>;

const ALWAYS = ['pretty', 'timeout'];

const PARAMETERS = {
  discovery: ['hash'],
  get: ['resourceVersion', 'includeObject'],
  collection: [
    'labelSelector',
    'fieldSelector',
    'limit',
    'continue',
    'resourceVersion',
    'resourceVersionMatch',
    'watch',
    'allowWatchBookmarks',
    'sendInitialEvents',
    'timeoutSeconds',
    'includeObject',
  ],
  write: ['dryRun', 'fieldManager', 'fieldValidation'],
  delete: [],
  log: [
    'container',
    'follow',
    'previous',
    'sinceSeconds',
    'sinceTime',
    'tailLines',
    'limitBytes',
    'timestamps',
  ],
} satisfies Record<string, readonly string[]>;

// Kubernetes takes every other value of `watch` or `follow` for true, and an empty `dryRun` must not become a real write.
const VALUES: Readonly<Record<string, readonly [RegExp, string] | undefined>> = {
  watch: [/^(1|true|0|false)$/, 'true or false'],
  follow: [/^(1|true|0|false)$/, 'true or false'],
  dryRun: [/^All$/, '"All"'],
  timeoutSeconds: [/^\d+$/, 'a whole number'],
};

/** Checks a query. An unknown parameter is refused rather than dropped: it could be a misspelt `dryRun`. */
export function parseQuery(parameters: URLSearchParams, use: keyof typeof PARAMETERS): Query {
  if (use === 'delete' && parameters.has('dryRun')) {
    throw refusal(400, 'Put dryRun in the body of a DELETE. In the query, Kubernetes would really delete.');
  }
  const query: Record<string, string> = {};
  for (const [name, value] of parameters) {
    if (![...ALWAYS, ...PARAMETERS[use]].includes(name)) {
      throw refusal(
        400,
        `The parameter ${JSON.stringify(name.slice(0, 64))} is not forwarded for this request.`,
      );
    }
    if (name in query) throw refusal(400, `The parameter ${name} is given twice.`);
    const rule = VALUES[name];
    if (rule && !rule[0].test(value)) throw refusal(400, `The parameter ${name} must be ${rule[1]}.`);
    query[name] = value;
  }
  return query;
}

const BY_NAME = /^metadata\.name==?((?:[^\\,=/%]|\\[\\,=])+)(?:,(.*))?$/s;

/** Adds selectors to a scope. One that begins with the object's name narrows the scope to that name. */
export function withSelectors(scope: Scope, labelSelector = '', selector = ''): Scope {
  const [, name, fieldSelector] = BY_NAME.exec(selector) ?? [undefined, undefined, selector];
  return {
    ...scope,
    ...(name && { name: name.replace(/\\(.)/g, '$1') }),
    ...(labelSelector && { labelSelector }),
    ...(fieldSelector && { fieldSelector }),
  };
}
