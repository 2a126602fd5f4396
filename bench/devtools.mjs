// Playwright has the browser report each WebSocket message to it, which a page with many of them pays for.
// This drives Chromium without listening to the network.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import WebSocket from 'ws';
import { freePorts, startProgram } from '../scripts/cluster/processes.mjs';
import { findChromium } from '../scripts/find-chromium.mjs';

const FLAGS = [
  '--headless',
  '--no-sandbox',
  '--no-first-run',
  '--disable-gpu',
  '--disable-dev-shm-usage',
  '--disable-background-networking',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--window-size=1360,900',
];

function senderOn(socket) {
  const waiting = new Map();
  let lastId = 0;
  socket.on('message', (text) => {
    const answer = JSON.parse(text);
    waiting.get(answer.id)?.(answer);
  });
  return async (method, params) => {
    socket.send(JSON.stringify({ id: ++lastId, method, params }));
    const { result, error } = await new Promise((resolve) => waiting.set(lastId, resolve));
    const failure = error?.message ?? result.exceptionDetails?.exception.description;
    if (failure) throw new Error(failure);
    return result;
  };
}

/** Opens a page in a browser of its own. `use` gets a function that sends a command of the DevTools protocol. */
export async function withPage(url, use) {
  const [port] = await freePorts(1);
  const profile = mkdtempSync(join(tmpdir(), 'krm-rx-'));
  const args = [...FLAGS, `--remote-debugging-port=${port}`, `--user-data-dir=${profile}`, 'about:blank'];
  const browser = await startProgram(findChromium(), args, (output) => output.includes('DevTools listening'));
  try {
    const tab = await (await fetch(`http://127.0.0.1:${port}/json/new`, { method: 'PUT' })).json();
    const socket = new WebSocket(tab.webSocketDebuggerUrl);
    await once(socket, 'open');
    const send = senderOn(socket);
    await send('Page.navigate', { url });
    return await use(send).finally(() => socket.terminate());
  } finally {
    await browser.stop();
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}
