import { BlockList, isIP } from 'node:net';
import { invalidOption } from '../option-checks.js';
import type { Entry } from './entry.js';

type Environment = Readonly<Record<string, string | undefined>>;

const EXPECTED = 'must be an http://, https:// or socks5:// URL';

/** The proxy that kubectl takes to a server: the cluster's `proxy-url`, or else the environment's. */
export function proxyFor(server: URL, cluster: Entry, env: Environment): string | undefined {
  const own = cluster.text('proxy-url');
  if (own !== undefined) {
    if (!isProxyURL(own)) throw cluster.fault(`proxy-url ${EXPECTED}`);
    return resolvingNames(own);
  }
  const variable = (name: string): string => [env[name], env[name.toLowerCase()]].find(Boolean) ?? '';
  const name = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const given = variable(name);
  if (given === '' || isExempt(server, variable('NO_PROXY'))) return undefined;
  const url = given.includes('://') ? given : `http://${given}`;
  if (!isProxyURL(url)) throw invalidOption(`${name} ${EXPECTED}.`);
  return resolvingNames(url);
}

/** A URL's host, without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

function isProxyURL(url: string): boolean {
  return URL.canParse(url) && /^(https?|socks(4a?|5h?)?):\/\//i.test(url);
}

/** kubectl leaves the server's name to a SOCKS proxy to resolve, which the client library spells `socks5h`. */
function resolvingNames(url: string): string {
  return new URL(url).href.replace(/^socks5:/, 'socks5h:');
}

/** Go's rules: this machine is never reached through a proxy, nor is what `NO_PROXY` lists. */
function isExempt(server: URL, noProxy: string): boolean {
  const host = hostOf(server);
  const port = server.port || (server.protocol === 'https:' ? '443' : '80');
  if (host === 'localhost' || inRange(host, '127.0.0.0/8') || inRange(host, '::1')) return true;
  return noProxy.split(',').some((written) => {
    const item = written.trim().toLowerCase();
    if (item === '*' || inRange(host, item)) return true;
    const name = item.endsWith(`:${port}`) ? item.slice(0, -port.length - 1) : item;
    if (isIP(host)) return inRange(host, name.replace(/^\[|\]$/g, ''));
    // ".example.com" and "*.example.com" cover only what is below, and "example.com" itself too.
    if (/^\*?\./.test(name)) return host.endsWith(name.replace('*', ''));
    return name !== '' && (host === name || host.endsWith(`.${name}`));
  });
}

/** True when `range` is an address or a CIDR range that holds `host`. */
function inRange(host: string, range: string): boolean {
  const [address = '', prefix] = range.split('/');
  const version = isIP(address);
  if (version === 0 || version !== isIP(host)) return false;
  const [family, allBits] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (prefix !== undefined && !(/^\d+$/.test(prefix) && Number(prefix) <= allBits)) return false;
  const list = new BlockList();
  list.addSubnet(address, Number(prefix ?? allBits), family);
  return list.check(host, family);
}
