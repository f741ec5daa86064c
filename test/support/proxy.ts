import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { scratch } from './scratch.ts';

/**
 * A company's proxy on loopback. It wants a password, and opens each tunnel with a certificate of its own.
 * `hosts` maps made-up names under company.test, which nothing else resolves, to servers on loopback. Any other is refused.
 */
export async function companyProxy(hosts: Record<string, string>) {
  const dir = scratch();
  const [key, certificate] = [join(dir, 'key.pem'), join(dir, 'company.pem')];
  const request =
    'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=Company -addext subjectAltName=DNS:*.company.test';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], { stdio: 'ignore' });

  const sockets: Socket[] = [];
  const kept = <T extends Socket>(socket: T) => {
    sockets.push(socket);
    return socket.on('error', () => socket.destroy());
  };
  const tls = createTlsServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (socket) => {
    const { port } = new URL(hosts[socket.servername as string]!);
    kept(socket)
      .pipe(kept(connect(Number(port), '127.0.0.1')))
      .pipe(socket);
  });

  /** Everything that it was asked for. */
  const asked: string[] = [];
  const proxy = createServer(({ url }, response) => {
    asked.push(url!);
    response.writeHead(403).end();
  });
  proxy.on('connect', ({ url = '', headers }, socket: Socket) => {
    asked.push(url);
    kept(socket);
    if (headers['proxy-authorization'] !== `Basic ${btoa('robin:proxy-p@ssword')}`) {
      return void socket.end(
        'HTTP/1.1 407 Who?\r\nProxy-Authenticate: Basic realm="company"\r\nConnection: close\r\n\r\n',
      );
    }
    if (!hosts[url.replace(/:443$/, '')]) return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    tls.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    proxy.close();
  });
  return {
    url: `http://robin:proxy-p%40ssword@127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    certificate,
    asked,
  };
}
