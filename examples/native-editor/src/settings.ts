/** What the page's query parameters ask for. */
export interface Settings {
  readonly source: 'native' | 'gateway';
  readonly kind: 'ConfigMap' | 'Secret';
  /** Where the proxy or the gateway is mounted. */
  readonly path: string;
  readonly namespace: string;
  readonly name: string;
  readonly echoWaitMs: number;
}

/** Reads the page's query parameters. Throws for a value that cannot work. */
export function readSettings(url: URL): Settings {
  const parameter = (name: string, fallback: string): string =>
    url.searchParams.get(name)?.trim() || fallback;

  const source = parameter('source', 'native');
  if (source !== 'native' && source !== 'gateway') throw new Error('source must be native or gateway.');
  if (!['module', 'bundle'].includes(url.searchParams.get('entry') || 'module')) {
    throw new Error('entry must be module or bundle.');
  }
  const echoWaitMs = parameter('echoWaitMs', '5000');
  if (!/^\d{1,9}$/.test(echoWaitMs)) throw new Error('echoWaitMs must be a whole number of milliseconds.');

  const native = source === 'native';
  const [mount, fallback] = native ? ['proxy', '/k8s'] : ['gateway', '/resource-stream/v1'];
  const path = parameter(mount, fallback);
  // Otherwise a link could make the page send what is typed into it to another site.
  if (!/^\/(?!\/)[\w./~-]*$/.test(path)) {
    throw new Error(`${mount} must be a path on this origin, such as ${fallback}.`);
  }

  return {
    source,
    kind: native ? 'ConfigMap' : 'Secret',
    path,
    namespace: parameter('namespace', 'default'),
    name: parameter('name', native ? 'settings' : 'credentials'),
    echoWaitMs: Number(echoWaitMs),
  };
}
