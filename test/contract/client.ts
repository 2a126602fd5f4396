import { onTestFinished, test } from 'vitest';
import type { AdmissionHook, ResourceDefinition } from '../../src/testing/index.js';

export const GROUP = 'contract.example.com';

/** The custom resources that both servers serve. Only the history of relics is ever expired. */
export const CUSTOM: ResourceDefinition[] = [
  { group: GROUP, version: 'v1', resource: 'widgets', kind: 'Widget', statusSubresource: true },
  { group: GROUP, version: 'v1', resource: 'relics', kind: 'Relic' },
];

/** One API server, with a namespace that belongs to the current test. */
export interface Backend {
  namespace: string;
  fetch(path: string, init: RequestInit): Promise<Response>;
  /** Runs a hook for writes to the namespace's ConfigMaps. */
  admit(hook: AdmissionHook): Promise<void>;
  /** Gives bob these verbs on the namespace's ConfigMaps, and nothing else. */
  letBob(verbs: string[]): Promise<void>;
  /** Expires the history of relics and ends their watches. */
  expireRelics(): Promise<void>;
}

export const METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
export const METADATA_LIST = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

/** The same small client for either server. */
function clientOf(backend: Backend) {
  const { namespace } = backend;

  async function send(method, path, body?, headers = {}) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const response = await backend.fetch(path, {
      method,
      headers: { 'content-type': type, ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type').includes('json');
    const json = isJson ? JSON.parse(text) : undefined;
    return {
      status: response.status,
      body: json ?? text,
      warning: response.headers.get('warning'),
      retryAfter: response.headers.get('retry-after'),
      /** The fields of a 422's causes, each once. */
      fields: [...new Set(json?.details?.causes?.map(({ field }) => field))],
    };
  }

  async function watch(path, query, headers = {}) {
    const abort = new AbortController();
    onTestFinished(() => abort.abort());
    const response = await backend.fetch(`${path}?watch=1&${query}`, { headers, signal: abort.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let text = '';
    /** The next event, or `undefined` at a clean end. */
    async function next() {
      while (!text.includes('\n')) {
        const { done, value } = await reader.read();
        if (done) return undefined;
        text += value;
      }
      const line = text.slice(0, text.indexOf('\n'));
      text = text.slice(line.length + 1);
      return JSON.parse(line);
    }
    return { status: response.status, next };
  }

  function collection(path, defaults) {
    const manifest = (name, { metadata = {}, ...content }: any = {}) => ({
      ...defaults,
      ...content,
      metadata: { name, ...metadata },
    });
    return {
      path,
      manifest,
      watch: (query, headers?) => watch(path, query, headers),
      list: (query = '', headers?) => send('GET', `${path}?${query}`, undefined, headers),
      get: (name, headers?) => send('GET', `${path}/${name}`, undefined, headers),
      post: (body, query = '') => send('POST', `${path}?${query}`, body),
      put: (name, body) => send('PUT', `${path}/${name}`, body),
      patch: (name, body, headers?) => send('PATCH', `${path}/${name}`, body, headers),
      jsonPatch: (name, body) =>
        send('PATCH', `${path}/${name}`, body, { 'content-type': 'application/json-patch+json' }),
      delete: (name, body?, headers?) => send('DELETE', `${path}/${name}`, body, headers),
      async create(name, content?) {
        const { status, body } = await send('POST', path, manifest(name, content));
        if (status !== 201) throw new Error(`Could not create ${name}: ${JSON.stringify(body)}`);
        return body;
      },
    };
  }

  const core = (resource, defaults) => collection(`/api/v1/namespaces/${namespace}/${resource}`, defaults);
  const custom = (resource, kind) =>
    collection(`/apis/${GROUP}/v1/namespaces/${namespace}/${resource}`, {
      apiVersion: `${GROUP}/v1`,
      kind,
      spec: { size: 1 },
    });
  const labels = { app: 'web' };
  const podSpec = { containers: [{ name: 'web', image: 'web:1' }] };
  return {
    ...backend,
    send,
    configMaps: core('configmaps', { data: { colour: 'red' } }),
    events: core('events', { involvedObject: { namespace } }),
    secrets: core('secrets', {}),
    pods: core('pods', { spec: podSpec }),
    deployments: collection(`/apis/apps/v1/namespaces/${namespace}/deployments`, {
      spec: {
        replicas: 1,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: podSpec },
      },
    }),
    widgets: custom('widgets', 'Widget'),
    relics: custom('relics', 'Relic'),
  };
}

/** A `test` whose `api` is a client of a fresh backend. */
export const testOn = (connect: () => Promise<Backend>) =>
  test.extend<{ api: ReturnType<typeof clientOf> }>({
    // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's dependencies from this pattern.
    api: async ({}, use) => use(clientOf(await connect())),
  });

export type ContractTest = ReturnType<typeof testOn>;

export const names = ({ body }) => body.items.map(({ metadata }) => metadata.name);

export const versionOf = (object) => object.metadata.resourceVersion;

/** What every refusal with this code and reason looks like. */
export const refusal = (code, reason, more = {}) => ({
  status: code,
  body: { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, ...(reason && { reason }), ...more },
});
