import net from 'node:net';
import { listen } from '../../host/support/loopback.js';

/** What the writes meet, in turn. Its length is prime, so that no client keeps meeting the same fault. */
const FAULTS = [
  'none',
  'lost-request',
  'none',
  'lost-answer',
  'none',
  'late-landing',
  'broken-watches',
] as const;

/** How many later writes overtake one that lands late. */
const OVERTAKERS = 2;

/** A TCP relay in front of a host on loopback. It breaks connections around the writes until `calmDown()`. */
export async function faultyRelay(hostURL: string) {
  const met: Record<string, number> = {};
  const watches = new Set<net.Socket>();
  const heldUp = new Map<number, () => void>();
  let [writes, calm] = [0, false];

  const land = (upTo: number): void => {
    for (const [write, send] of heldUp) {
      if (write > upTo) continue;
      heldUp.delete(write);
      send();
    }
  };

  const server = net.createServer((client) => {
    const host = net.connect(Number(new URL(hostURL).port), '127.0.0.1');
    let request = '';
    let abandoned = false;
    for (const socket of [client, host]) socket.on('error', () => undefined).setNoDelay();
    host.on('data', (bytes) => (abandoned ? (client.destroy(), host.destroy()) : client.write(bytes)));
    host.on('close', () => client.destroy());
    client.on('close', () => {
      watches.delete(client);
      if (!abandoned) host.destroy();
    });

    client.setEncoding('latin1').on('data', (text) => {
      request += text;
      if (!isWhole(request)) return;
      const bytes = Buffer.from(request, 'latin1');
      const isWrite = request.startsWith('PATCH');
      if (/^GET \S*watch=/.test(request)) watches.add(client);
      request = '';
      if (!isWrite || calm) return void host.write(bytes);

      const fault = FAULTS[++writes % FAULTS.length];
      met[fault] = (met[fault] ?? 0) + 1;
      abandoned = fault === 'lost-answer' || fault === 'late-landing';
      if (fault === 'late-landing') heldUp.set(writes, () => host.write(bytes));
      if (fault === 'lost-request' || fault === 'late-landing') client.resetAndDestroy();
      else host.write(bytes);
      if (fault === 'broken-watches') for (const watch of watches) watch.resetAndDestroy();
      land(writes - OVERTAKERS);
    });
  });

  return {
    url: await listen(server),
    /** How many writes have met each fault. */
    met,
    calmDown(): void {
      calm = true;
      land(Infinity);
    },
  };
}

function isWhole(request: string): boolean {
  const bodyAt = request.indexOf('\r\n\r\n') + 4;
  return bodyAt >= 4 && request.length >= bodyAt + Number(/content-length: (\d+)/i.exec(request)?.[1] ?? 0);
}
