import { Agent, request } from 'node:https';
import { firstValueFrom } from 'rxjs';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { commit } from '../../src/index.js';
import { eventually } from './support/cluster.js';
import { ROUTES, cluster, installGadgets, openConsole } from './support/console.js';

const PRESSES = 100;
const WRITES_A_SECOND = 50;
const colour = ['spec', 'colour'];

let gadgets;
beforeAll(async () => {
  gadgets = await installGadgets();
});

/** Writes status on a fixed schedule, as a busy controller would. Returns a function for the rate it reached. */
function writeStatus(path) {
  const agent = new Agent({ ca: cluster.ca, keepAlive: true });
  const headers = {
    authorization: `Bearer ${cluster.tokens.admin}`,
    'content-type': 'application/merge-patch+json',
  };
  const startedAt = performance.now();
  const due = () => ((performance.now() - startedAt) / 1000) * WRITES_A_SECOND;
  let [sent, answered, accepted] = [0, 0, 0];
  const send = () =>
    request(`${cluster.url}${path}/status`, { method: 'PATCH', agent, headers }, (response) => {
      answered++;
      if (response.resume().statusCode === 200) accepted++;
    })
      .on('error', () => answered++)
      .end(JSON.stringify({ status: { tick: ++sent } }));
  const clock = setInterval(() => {
    // More at once would only make the server retry them against each other.
    while (sent < due() && sent - answered < 2) send();
  }, 5);
  onTestFinished(() => {
    clearInterval(clock);
    agent.destroy();
  });
  return () => ((accepted / due()) * WRITES_A_SECOND).toFixed(1);
}

async function openBusy(options) {
  const page = await openConsole(gadgets.type, gadgets.gadget({ colour: 'red' }), {
    oneWayMs: 25,
    ...options,
  });
  const rate = writeStatus(page.path);
  await eventually(() => expect(page.editor.state.server.status).toBeDefined());
  return { ...page, rate };
}

/** Presses Save once for each of 100 values, and counts the outcomes. */
async function pressMany(route, precondition) {
  const { editor, press, link, stored, rate } = await openBusy({ route, precondition });
  const counts: Record<string, number> = {};
  for (let round = 1; round <= PRESSES; round++) {
    editor.set(colour, `colour ${round}`);
    const outcome = await press();
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  console.info(`'${precondition}' ${route}, ${rate()} status writes a second: ${JSON.stringify(counts)}`);
  expect(link.writes).toHaveLength(PRESSES);
  return { counts, object: await stored() };
}

describe.for(ROUTES)('beside a controller that writes status, %s,', { timeout: 600_000 }, (route) => {
  test("every first press saves under 'fields'", async () => {
    const { counts, object } = await pressMany(route, 'fields');
    expect(counts).toEqual({ saved: PRESSES });
    expect(object).toMatchObject({ metadata: { generation: PRESSES + 1 }, spec: { colour: 'colour 100' } });
  });

  test("presses go stale under 'version'", async () => {
    const { counts, object } = await pressMany(route, 'version');
    expect(counts['version-stale']).toBeGreaterThan(0);
    expect(object.metadata.generation).toBe((counts.saved ?? 0) + 1);
  });

  test('a competing write to the same field is never overwritten', async () => {
    const { editor, store, link, path, rate } = await openBusy({ route, precondition: 'fields' });
    const replaced = new Map();
    store.objectEvents$.subscribe(({ object, previous }) => {
      if (!replaced.has(object.spec.colour)) replaced.set(object.spec.colour, previous.spec.colour);
    });
    const counts = { committed: 0, 'draft-conflict': 0 };
    for (let round = 0; round < PRESSES; round++) {
      const [shown, mine, theirs] = [editor.state.server.spec.colour, `mine ${round}`, `theirs ${round}`];
      const compete = () => cluster.patch(path, { spec: { colour: theirs } });
      // The rival goes just before the request, or races it, starting 1 to 99 ms after the press.
      const racing = round % 2 === 1;
      if (!racing) link.beforeWrite = compete;
      editor.set(colour, mine);
      const rival = racing && new Promise((go) => setTimeout(go, round)).then(compete);
      const { type } = await firstValueFrom(commit(editor));
      await rival;
      // Whichever came first, the rival's value is the one that stays.
      await eventually(() => expect(editor.state.server.spec.colour).toBe(theirs));
      expect(racing ? ['committed', 'draft-conflict'] : ['draft-conflict']).toContain(type);
      if (replaced.has(mine)) expect(replaced.get(mine)).toBe(shown);
      counts[type]++;
      editor.discard();
    }
    console.info(`competing ${route}, ${rate()} status writes a second: ${JSON.stringify(counts)}`);
    expect((await cluster.get(path)).metadata.generation).toBe(1 + PRESSES + counts.committed);
  });
});
