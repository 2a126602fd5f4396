import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { oneLine } from '../../../api/kubernetes/status.js';
import { invalidOption } from '../option-checks.js';
import { importClient } from './client.js';
import { Entry, whyUnreadable } from './entry.js';

// Escapes make a stray control character visible, and keep it from a terminal.
const quote = (name: string): string => JSON.stringify(name);

/** The cluster and the user of one context. No other entry is looked into, so none can be at fault. */
export async function readContext(
  file: string,
  wanted: string | undefined,
): Promise<{ cluster: Entry; user: Entry }> {
  const folder = dirname(resolve(file));
  const root = new Entry(await parse(file), `In ${file}`, folder);

  function find(kind: 'context' | 'cluster' | 'user', name: string): Entry | undefined {
    const item = root.maps(`${kind}s`).find((entry) => entry.name === name);
    return item && new Entry(item.value(kind), `In ${file}, ${kind} ${quote(name)}`, folder);
  }

  const name = wanted ?? root.text('current-context');
  const context = name ? find('context', name) : undefined;
  if (!context) {
    const known = root.maps('contexts').flatMap((entry) => entry.name ?? []);
    throw invalidOption(
      `${file} has no ${name ? `context ${quote(name)}` : 'current context'}. Its contexts: ${oneLine(known.join(', ')) || 'none'}.`,
    );
  }
  const [clusterName, userName] = [context.text('cluster'), context.text('user')];
  if (clusterName === undefined) throw context.fault('cluster is missing');
  const cluster = find('cluster', clusterName);
  if (!cluster) throw invalidOption(`${file} has no cluster ${quote(clusterName)}.`);
  if (userName === undefined) return { cluster, user: new Entry({}, `In ${file}`, folder) };
  const user = find('user', userName);
  if (!user) throw invalidOption(`${file} has no user ${quote(userName)}.`);
  return { cluster, user };
}

async function parse(file: string): Promise<unknown> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw invalidOption(`Cannot read the kubeconfig ${file}: ${whyUnreadable(error)}.`);
  });
  if (text.includes('\0')) throw invalidOption(`${file} is not UTF-8 text. Save it as UTF-8.`);
  if (text.trim() === '') throw invalidOption(`${file} is not a valid kubeconfig: it is empty.`);
  const { loadYaml } = await importClient();
  try {
    // With `json`, the last of two equal keys counts, as it does for kubectl.
    return loadYaml(text, { json: true });
  } catch (error) {
    // The parser's message quotes lines of the file, which hold credentials.
    const { mark, reason } = error as { mark?: { line: number }; reason?: string };
    const detail = reason?.includes('single document')
      ? ': it holds several YAML documents, divided by ---'
      : mark && ` (line ${mark.line + 1})`;
    throw invalidOption(`${file} is not a valid kubeconfig${detail ?? ''}.`);
  }
}
