import { createHash, randomUUID } from 'node:crypto';
import { inspect } from 'node:util';
import { firstValueFrom } from 'rxjs';
import { beforeAll, describe, expect, test } from 'vitest';
import { commit, conditionalEditors, patchObject } from '../../src/index.js';
import { allBytes } from '../gateway/support/host.js';
import { useFetchHandlers } from '../host/support/handlers.js';
import { eventually, sharedCluster } from './support/cluster.js';
import { gatewayOn, live, scopeFor } from './support/gateway.js';

const cluster = sharedCluster();
const PASSWORD = ['stringData', 'password'];
const base64 = (text) => Buffer.from(text).toString('base64');
const saveOf = ({ metadata: { uid, resourceVersion } }, patch) => ({ uid, resourceVersion, patch });

/** A value, and the forms in which it or its hash could slip out. */
const formsOf = (value) =>
  [value, base64(value), JSON.stringify(base64(value)), JSON.stringify([base64(value), null])].flatMap(
    (text) => [
      text,
      ...(['hex', 'base64'] as const).map((form) => createHash('sha256').update(text).digest(form)),
    ],
  );

describe.each(['Node', 'Fetch'])('write-only Secrets through the %s handler', (kind) => {
  let scope, path;
  beforeAll(async () => {
    if (kind === 'Fetch') useFetchHandlers();
    const granted = await scopeFor(cluster, 'secrets');
    ({ scope, path } = granted);
    await granted.allow('bob');
  });

  const gatewayWith = (writeOnly = true) =>
    gatewayOn(cluster, { resources: [{ resource: 'secrets', writeOnly }], sharedWatches: kind === 'Node' });

  async function create(password, more = {}) {
    const name = `db-${randomUUID().slice(0, 8)}`;
    const object = await cluster.post(path, {
      metadata: { name },
      stringData: { password, user: 'app' },
      ...more,
    });
    const stored = async () => (await cluster.get(`${path}/${name}`)).data;
    return { object, named: { ...scope, name }, url: `${path}/${name}`, stored };
  }

  async function editorOf(gateway, { named, object }, user = 'alice') {
    const store = await live(gateway.store(named, user));
    return { store, editor: conditionalEditors<any>(store).open(object) };
  }

  test('a writer replaces and removes keys, a reader cannot, and no byte, error or log has a value', async () => {
    const [old, fresh, denied] = [randomUUID(), randomUUID(), randomUUID()];
    const [secret, gateway] = await Promise.all([create(old), gatewayWith()]);
    const stream = await (await gateway.stream(secret.named, 'bob')).reaches('synced');
    const [{ editor }, bob] = await Promise.all([
      editorOf(gateway, secret),
      editorOf(gateway, secret, 'bob'),
    ]);

    const refused = await firstValueFrom(
      patchObject<any>(bob.store, secret.object, (own) => own.replaceRedacted(PASSWORD, denied)),
    );
    expect(refused).toMatchObject({ type: 'refused', error: { code: 'FORBIDDEN' } });

    editor.replaceRedacted(PASSWORD, fresh);
    editor.replaceRedacted(['data', 'user'], null);
    expect(await firstValueFrom(commit(editor))).toMatchObject({ type: 'committed', notKept: [] });
    expect(await secret.stored()).toEqual({ password: base64(fresh) });
    expect(editor.state.redacted).toEqual([{ path: ['data', 'password'], rev: 2 }]);

    // The cluster's own refusal of this quotes the whole Secret.
    editor.replaceRedacted(['data', 'password'], `${denied}!`);
    const invalid = await firstValueFrom(commit(editor));
    expect(invalid).toMatchObject({ type: 'refused', error: { code: 'INVALID' } });
    editor.discard();

    await stream.reaches(`modified ${secret.named.name}@${editor.state.server.metadata.resourceVersion}`);
    const read = await allBytes(await gateway.read(secret.named));
    const { audits, errors, events } = gateway;
    const seen = inspect([stream.text, read, refused, invalid, editor.state, audits, errors, events], {
      depth: null,
      maxStringLength: null,
    });
    for (const hidden of [...[old, fresh, denied].flatMap(formsOf), 'write-stamps']) {
      expect(seen).not.toContain(hidden);
    }
    expect(audits[1].paths).toEqual([PASSWORD, ['data', 'user']]);
  });

  test("a replacement follows a colleague's other work, and never overwrites their rotation", async () => {
    const [secret, gateway] = await Promise.all([create('one'), gatewayWith()]);
    const { editor, store } = await editorOf(gateway, secret);
    const colleagueWrites = async (stringData) => {
      const { metadata } = await cluster.patch(secret.url, { stringData });
      await eventually(() =>
        expect(editor.state.server.metadata.resourceVersion).toBe(metadata.resourceVersion),
      );
    };
    editor.replaceRedacted(PASSWORD, 'mine');
    await colleagueWrites({ user: 'other' });
    expect(editor.state.conflicts).toEqual([]);
    await colleagueWrites({ password: 'theirs' });
    expect(await firstValueFrom(commit(editor))).toEqual({ type: 'draft-conflict' });
    expect((await secret.stored()).password).toBe(base64('theirs'));

    editor.keepLocal(PASSWORD);
    store.reconnect();
    await live(store);
    expect(await firstValueFrom(commit(editor))).toMatchObject({ type: 'committed' });
    expect(await secret.stored()).toEqual({ password: base64('mine'), user: base64('other') });
  });

  test.for([
    ['a write of text', {}, (guess) => ({ stringData: { password: guess } }), '', 204],
    ['a write of base64', {}, (guess) => ({ data: { password: base64(guess) } }), '', 204],
    ['a dry run', {}, (guess) => ({ stringData: { password: guess } }), '&dryRun=All', 400],
    ['an immutable Secret', { immutable: true }, (guess) => ({ stringData: { password: guess } }), '', 422],
    ['an invalid write', {}, (guess) => ({ stringData: { password: guess }, type: 'other' }), '', 422],
  ] as any[])('%s looks the same for a right and a wrong guess', async ([, more, patchOf, query, status]) => {
    // The second gateway stands for one that serves the same Secrets without writeOnly.
    const [gateway, other] = await Promise.all([gatewayWith(), gatewayWith(false)]);
    const observe = async (guess) => {
      const { object, named, url } = await create('right', more);
      const streams = await Promise.all(
        [gateway, other].map(async (one) => (await one.stream(named)).reaches('synced')),
      );
      const answer = await gateway.save(named, saveOf(object, patchOf(guess)), { query });
      const read = await gateway.read(named);
      await cluster.delete(url);
      const { uid, name, resourceVersion } = object.metadata;
      for (const stream of streams) await stream.reaches(`deleted ${uid}`);
      expect(answer.status).toBe(status);
      return [await allBytes(answer), await allBytes(read), ...streams.map(({ text }) => text)]
        .join('\n')
        .replaceAll(uid, 'UID')
        .replaceAll(name, 'NAME')
        .replace(/(resourceVersion":"|resource-version,)(\d+)/g, (_, lead, version) =>
          version === resourceVersion ? `${lead}OLD` : `${lead}NEW`,
        )
        .replace(/^date,.*|\d{4}-\d\d-\d\dT[\d:]+Z/gm, 'TIME')
        .replace(/^content-length,\d+/gm, '');
    };
    const [right, wrong] = await Promise.all([observe('right'), observe('wrong')]);
    expect(right).toBe(wrong);
    expect(right.split('{"path":"/data/password","rev":2},{"path":"/data/user","rev":1}')).toHaveLength(
      status === 204 ? 3 : 1,
    );
  });

  test.for([
    [true, { immutable: true }, /the Secret is immutable/],
    [false, {}, /does not let a withheld value be written/],
  ] as any[])(
    'an editor learns why it is refused (writeOnly: %s, %j)',
    async ([writeOnly, more, message]) => {
      const secret = await create('one', more);
      const { editor } = await editorOf(await gatewayWith(writeOnly), secret);
      editor.replaceRedacted(PASSWORD, 'two');
      const outcome: any = await firstValueFrom(commit(editor));
      expect([outcome.type, outcome.error.message]).toEqual(['refused', expect.stringMatching(message)]);
      expect((await secret.stored()).password).toBe(base64('one'));
    },
  );
});
