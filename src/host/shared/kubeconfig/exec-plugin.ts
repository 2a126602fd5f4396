import { type ChildProcess, spawn } from 'node:child_process';
import { resolve, sep } from 'node:path';
import { isatty } from 'node:tty';
import { oneLine } from '../../../api/kubernetes/status.js';
import { readPath } from '../../../json/path.js';
import type { Cluster } from './cluster.js';
import { type Entry, whyUnreadable } from './entry.js';

/** What one run of a plugin gave. */
export interface Issued {
  readonly authorization: string | undefined;
  readonly cert: string | undefined;
  readonly key: string | undefined;
  /** Infinity when the plugin names no time. */
  readonly expiresAt: number;
}

interface Program {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly interactive: boolean;
  readonly installHint: string | undefined;
}

// Long enough for a person to sign in through a browser. Until then a stuck plugin holds up every request.
const TIMEOUT_MS = 180_000;

// A credential takes a few kilobytes.
const MAX_OUTPUT = 1 << 20;

// Errors never quote a plugin's arguments or output, either of which may hold a secret.
const failure = (problem: string): Error => new Error(`the credential plugin failed: ${problem}`);

/** A user's `exec`, as a function that runs the plugin once, by client-go's protocol. */
export function execPlugin(exec: Entry, cluster: Cluster): () => Promise<Issued> {
  const written = exec.text('command');
  if (written === undefined) throw exec.fault('command is missing');
  const command = written.includes('/') || written.includes(sep) ? resolve(exec.folder, written) : written;
  const args = exec.texts('args');
  const ownEnv = Object.fromEntries(
    exec.maps('env').map((variable) => [variable.text('name') ?? '', variable.text('value') ?? '']),
  );
  // Node refuses a NUL with a message that quotes the value.
  if ([command, ...args, ...Object.entries(ownEnv).flat()].some((text) => text.includes('\0'))) {
    throw exec.fault('command, args and env cannot hold a NUL');
  }
  const apiVersion = exec.text('apiVersion') ?? 'client.authentication.k8s.io/v1beta1';
  const [mode, installHint] = [exec.text('interactiveMode'), exec.text('installHint')];

  return async () => {
    const interactive = mode !== 'Never' && isatty(0);
    if (mode === 'Always' && !interactive) throw failure('it needs a terminal, and the host has none');
    const spec = {
      interactive,
      ...(exec.flag('provideClusterInfo') && { cluster: await describe(cluster) }),
    };
    const info = JSON.stringify({ kind: 'ExecCredential', apiVersion, spec });
    const env = { ...process.env, ...ownEnv, KUBERNETES_EXEC_INFO: info };
    return parseCredential(await run({ command, args, env, interactive, installHint }));
  };
}

async function describe({ entry, insecure, readAuthority }: Cluster): Promise<object> {
  const ca = await readAuthority();
  const extension = { name: 'client.authentication.k8s.io/exec' };
  return {
    server: entry.text('server'),
    'tls-server-name': entry.text('tls-server-name'),
    'insecure-skip-tls-verify': insecure || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': entry.text('proxy-url'),
    'disable-compression': entry.flag('disable-compression') || undefined,
    config: readPath(entry.list('extensions'), [extension, 'extension']) ?? null,
  };
}

/** Gives a program's standard output. Its standard error is the host's, so that a person sees its prompts. */
function run({ command, args, env, interactive, installHint }: Program): Promise<string> {
  return new Promise((done, fail) => {
    // A process that is out of file descriptors gets a child without streams, and then its error.
    const child: ChildProcess = spawn(command, args, {
      env,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    });
    const timer = setTimeout(() => stop(`it did not end within ${TIMEOUT_MS / 1000} s`), TIMEOUT_MS);
    function stop(problem: string): void {
      clearTimeout(timer);
      child.kill('SIGKILL');
      child.stdout?.destroy();
      fail(failure(problem));
    }
    let output = '';
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > MAX_OUTPUT) stop('it printed more than 1 MiB');
    });
    child.on('error', (error) => {
      const hint = installHint ? `. ${oneLine(installHint)}` : '';
      // Only the first word, in case arguments were written into the command.
      stop(`cannot run ${command.split(' ', 1).join()}: ${whyUnreadable(error)}${hint}`);
    });
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      if (code === 0) done(output);
      else fail(failure(`it ended with ${signal ?? `exit code ${String(code)}`}`));
    });
  });
}

function parseCredential(output: string): Issued {
  let credential: unknown;
  try {
    credential = JSON.parse(output);
  } catch {
    throw failure('it printed no JSON');
  }
  const [token, cert, key, expiry] = [
    'token',
    'clientCertificateData',
    'clientKeyData',
    'expirationTimestamp',
  ]
    .map((field) => readPath(credential, ['status', field]))
    .map((value) => (typeof value === 'string' && value !== '' ? value : undefined));
  if (!cert !== !key) throw failure('it gave only one of a certificate and its key');
  if (!token && !cert) throw failure('it gave neither a token nor a certificate');
  const expiresAt = expiry === undefined ? Infinity : Date.parse(expiry);
  if (Number.isNaN(expiresAt)) throw failure('its expirationTimestamp is not a time');
  return { authorization: token && `Bearer ${token.trim()}`, cert, key, expiresAt };
}
