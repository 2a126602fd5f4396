import { describe } from 'vitest';
import { useFetchHandlers } from './support/handlers.js';

useFetchHandlers();

// These files also run by themselves, through Node's handlers.
describe('forwarding', async () => void (await import('./forwarding.test.js')));
describe("the gateway's connections", async () => void (await import('./gateway-streams.test.js')));
describe('identity', async () => void (await import('./identity.test.js')));
describe('limits', async () => void (await import('./limits.test.js')));
describe('routing', async () => void (await import('./routing.test.js')));
describe('reviews', async () => void (await import('./self-reviews.test.js')));
describe('subresources', async () => void (await import('./subresources.test.js')));
describe('watches', async () => void (await import('./watches.test.js')));
describe('writes', async () => void (await import('./writes.test.js')));
describe("the gateway's client", async () => void (await import('../gateway/client.test.js')));
describe("the gateway's editing", async () => void (await import('../gateway/editing.test.js')));
describe("the gateway's streams", async () => void (await import('../gateway/stream.test.js')));
describe('many subscribers', async () => void (await import('../gateway/many-subscribers.test.js')));
describe("the cluster's refusals", async () => void (await import('../gateway/refusals.test.js')));
describe('write-only Secrets', async () => void (await import('../gateway/write-only.test.js')));
