import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { listen } from './loopback.js';

/** Joins a client to the one server behind a proxy, whatever name the client asked for. */
function join(client, serverURL) {
  const server = net.connect(Number(new URL(serverURL).port), '127.0.0.1');
  client.on('error', () => server.destroy()).on('close', () => server.destroy());
  server.on('error', () => client.destroy());
  client.pipe(server).pipe(client);
}

/** An HTTP proxy to one server. `asked` gets the host and the login of each tunnel. */
export async function connectProxy(serverURL, asked: string[]) {
  const proxy = http.createServer().on('connect', ({ url, headers }, client) => {
    const login = atob(headers['proxy-authorization']?.slice('Basic '.length) ?? '');
    asked.push(`connect ${url.replace(/:\d+$/, '')} ${login}`.trim());
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    join(client, serverURL);
  });
  return listen(proxy);
}

/** A SOCKS 5 proxy to one server, which refuses the user "stranger". */
export async function socksProxy(serverURL, asked: string[]) {
  const proxy = net.createServer(async (client) => {
    const next = async (): Promise<Buffer> => (await once(client, 'data'))[0];
    const hasLogin = (await next()).subarray(2).includes(2);
    client.write(Buffer.from([5, hasLogin ? 2 : 0]));
    let login = '';
    if (hasLogin) {
      const bytes = await next();
      login = `${bytes.subarray(2, 2 + bytes[1])}:${bytes.subarray(3 + bytes[1])}`;
      if (login.startsWith('stranger:')) return void client.end(Buffer.from([1, 1]));
      client.write(Buffer.from([1, 0]));
    }
    const request = await next();
    const [type, address] = [request[3], request.subarray(4, -2)];
    const host = type === 1 ? address.join('.') : type === 4 ? address.toString('hex') : address.subarray(1);
    asked.push(`socks ${host} ${login}`.trim());
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    join(client, serverURL);
  });
  return listen(proxy, 'socks5');
}
