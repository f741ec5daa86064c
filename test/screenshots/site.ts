import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A loopback server that notes every path it is asked for. A string is served as a page. */
export async function serve(routes: Record<string, string | RequestListener>) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url!);
    const route = routes[request.url!];
    if (typeof route === 'function') return route(request, response);
    response.writeHead(route === undefined ? 404 : 200, { 'content-type': 'text/html' });
    response.end(`<!doctype html><link rel="icon" href="data:,">${route ?? 'Not found'}`);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}
