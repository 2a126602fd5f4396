import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePorts, startProgram } from '../../../scripts/cluster/processes.mjs';
import { cleanUpStack } from './clean-up.js';
import { deadEndProxy } from './dead-end.js';
import type { Engine } from './engines.js';
import { findProgram } from './programs.js';

const START_LIMIT_MS = 40_000;
const COMMAND_LIMIT_MS = 90_000;

/** Starts WebKitGTK, which has no headless mode, on a display of its own. The caller closes it. */
export function launchWebKit(): Promise<Engine> {
  // Once in a while the browser crashes as it starts, and its driver then never answers.
  return launch().catch((error) => {
    if (error.name !== 'TimeoutError') throw error;
    console.warn('WebKit did not start. Trying once more.');
    return launch();
  });
}

async function launch(): Promise<Engine> {
  const { defer, run: close } = cleanUpStack();
  try {
    const driver = await startDriver(defer);
    const proxy = await deadEndProxy();
    defer(proxy.close);
    const address = `127.0.0.1:${proxy.port}`;
    const alwaysMatch = {
      proxy: {
        proxyType: 'manual',
        httpProxy: address,
        sslProxy: address,
        noProxy: ['127.0.0.1', 'localhost'],
      },
    };
    const { sessionId } = await command(
      'POST',
      `${driver}/session`,
      { capabilities: { alwaysMatch } },
      START_LIMIT_MS,
    );
    const session = `${driver}/session/${sessionId}`;
    defer(() => command('DELETE', session));
    const first = await command('GET', `${session}/window`);
    return { open: (url) => openTab(session, first, url), close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function startDriver(defer): Promise<string> {
  const xvfbPath = findProgram('XVFB_BIN', ['Xvfb'], 'xvfb');
  const driverPath = findProgram('WEBKIT_DRIVER_BIN', ['WebKitWebDriver'], 'webkit2gtk-driver');
  const home = mkdtempSync(join(tmpdir(), 'krm-rx-webkit-'));
  defer(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));

  const displayIn = (output) => /^\d+$/m.exec(output)?.[0];
  const xvfb = await startProgram(xvfbPath, ['-displayfd', '1', '-nolisten', 'tcp', '-noreset'], displayIn);
  defer(() => xvfb.stop('SIGTERM'));

  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  const settings = [`DISPLAY=:${displayIn(xvfb.output())}`, 'GDK_BACKEND=x11', `HOME=${home}`];
  const isReady = () => command('GET', `${url}/status`).catch(() => false);
  const driver = await startProgram('env', [...settings, driverPath, `--port=${port}`], isReady);
  defer(() => driver.stop());
  return url;
}

async function openTab(session: string, firstWindow: string, url: string) {
  // A session's commands go to the window that was chosen last, which may have been closed.
  await command('POST', `${session}/window`, { handle: firstWindow });
  const { handle } = await command('POST', `${session}/window/new`, { type: 'window' });
  const inWindow = async (method, path, body?) => {
    await command('POST', `${session}/window`, { handle });
    return command(method, `${session}/${path}`, body);
  };
  await inWindow('POST', 'url', { url });
  return {
    evaluate: (expression) =>
      inWindow('POST', 'execute/sync', { script: `return (${expression})`, args: [] }),
    close: () => inWindow('DELETE', 'window'),
  };
}

/** Sends one W3C WebDriver command. */
async function command(method: string, url: string, body?: object, limitMs = COMMAND_LIMIT_MS) {
  const response = await fetch(url, {
    method,
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(limitMs),
  });
  const { value } = (await response.json()) as any;
  if (!response.ok) throw new Error(`WebKit answered ${method} ${url} with ${value.error}: ${value.message}`);
  return value;
}
