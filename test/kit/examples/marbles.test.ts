import { type KrmObject, LiveResourceStore, conditionalEditors } from 'krm-rx';
import { type MarbleEvent, marbleSource } from 'krm-rx/testing';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';

test('a 409 is followed by one read', () => {
  const metadata = { uid: 'u', name: 'theme', resourceVersion: '1' };
  const first: KrmObject = { apiVersion: 'v1', kind: 'ConfigMap', metadata };
  const second: KrmObject = { ...first, metadata: { ...metadata, resourceVersion: '2' } };

  new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run((marbles) => {
    const events$ = marbles.cold<MarbleEvent>('s', { s: { type: 'snapshot', objects: [first] } });
    const write$ = marbles.cold('--a', { a: 409 });
    const read$ = marbles.cold('---a', { a: second });
    const { source, requests } = marbleSource({ events$, writes: [write$], reads: [read$] });
    const store = new LiveResourceStore(source);
    marbles.flush();

    const editor = conditionalEditors(store).open(first);
    editor.set(['data', 'colour'], 'blue');
    marbles.expectObservable(editor.save()).toBe('-----(a|)', { a: { type: 'version-stale' } });
    marbles.flush();
    expect(requests.map(({ method }) => method)).toEqual(['PATCH', 'GET']);
  });
});
