import { open, realpath, stat } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { extname, isAbsolute, join, relative, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { HostHandler } from '../host/shared/options.js';
import { refusal, sendRefusal } from '../host/shared/refusal.js';

const TYPES: Readonly<Record<string, string | undefined>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.mjs': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
  '.md': 'text/plain; charset=utf-8',
  '.json': 'application/json',
  '.map': 'application/json',
  '.webmanifest': 'application/manifest+json',
  '.wasm': 'application/wasm',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.avif': 'image/avif',
  '.ico': 'image/x-icon',
  '.woff': 'font/woff',
  '.woff2': 'font/woff2',
  '.ttf': 'font/ttf',
};

const HEADERS = {
  'cache-control': 'no-cache',
  'x-content-type-options': 'nosniff',
  // The page writes with the developer's rights, so no other site may frame it.
  'content-security-policy': "frame-ancestors 'self'",
};

const typeOf = (name: string): string | undefined => TYPES[extname(name).toLowerCase()];

// This covers ".." too. A backslash separates on Windows.
const isHidden = (name: string): boolean => name.startsWith('.') || /[/\\\0]/.test(name);

/** Serves a folder: no dotfile, and nothing outside it, even through a link. Throws when it is not a folder. */
export async function staticFiles(folder: string): Promise<HostHandler> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) {
    throw new Error(`--www must be a folder, and ${folder} is not one.`);
  }
  const root = await realpath(folder);

  async function find(names: readonly string[]): Promise<{ path: string; isFolder: boolean } | undefined> {
    const path = await realpath(join(root, ...names)).catch(() => undefined);
    if (path === undefined) return undefined;
    const within = relative(root, path);
    if (isAbsolute(within) || within.split(sep).some(isHidden)) throw noSuchFile();
    const found = await stat(path).catch(() => undefined);
    return found?.isFile() || found?.isDirectory() ? { path, isFolder: found.isDirectory() } : undefined;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.method !== 'GET' && request.method !== 'HEAD') throw refusal(405, 'Files can only be read.');
    const url = request.url ?? '/';
    const [path = ''] = url.split('?', 1);
    const names = namesIn(path);
    const found = await find(names);
    const index = found?.isFolder ? await find([...names, 'index.html']) : undefined;
    if (index && !path.endsWith('/')) {
      // Relative links in the page need the slash. The path is rebuilt, because "//host" would leave this site.
      const location = `/${names.map((name) => `${encodeURIComponent(name)}/`).join('')}${url.slice(path.length)}`;
      response.writeHead(302, { location }).end();
      return;
    }
    const own = found?.isFolder ? index : found;
    // A route may end in an object's name, such as app-config.json, so only Accept tells it from a missing file.
    const isRoute = request.headers.accept?.includes('text/html');
    const file = own ?? (isRoute ? await find(['index.html']) : undefined);
    if (!file || file.isFolder) throw noSuchFile();
    await sendFile(file.path, response);
  }

  return (request, response) => {
    serve(request, response).catch((error: unknown) => sendRefusal(response, error));
  };
}

function namesIn(path: string): string[] {
  let names: string[];
  try {
    names = path.split('/').filter(Boolean).map(decodeURIComponent);
  } catch {
    throw noSuchFile();
  }
  if (names.some(isHidden)) throw noSuchFile();
  return names;
}

async function sendFile(path: string, response: ServerResponse): Promise<void> {
  // Opening comes first, so that a file which a rebuild has just removed gets an answer.
  const file = await open(path).catch(() => Promise.reject(noSuchFile()));
  response.writeHead(200, { ...HEADERS, 'content-type': typeOf(path) ?? 'application/octet-stream' });
  await pipeline(file.createReadStream(), response);
}

function noSuchFile(): Error {
  return refusal(404, 'No such file.');
}
