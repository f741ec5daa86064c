// On Linux the sandbox has a network of its own, and may open no Unix socket. So connections to the app go in through
// one inherited pipe, as the streams of an HTTP/2 session. Nothing can be opened in the other direction.
import { once } from 'node:events';
import * as http2 from 'node:http2';
import { connect, createServer } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

/** The pipe's file descriptor inside the sandbox. */
export const RELAY_FD = 3;

function addressOf(url: string): { port: number; loopback?: string } {
  const { hostname, port, protocol } = new URL(url);
  const loopback = /^\[?(127\.[\d.]+|::1)\]?$/.exec(hostname)?.[1];
  return { port: Number(port) || (protocol === 'https:' ? 443 : 80), loopback };
}

/** A failure on either side closes both, which is how the client learns of it. */
function join(one: Duplex, other: Duplex): void {
  pipeline(one, other, one, () => {});
}

/** Outside the sandbox: listens on the URL's port, on loopback only. */
export async function relayInto(pipe: Duplex, url: string): Promise<void> {
  const { port, loopback = '127.0.0.1' } = addressOf(url);
  const session = http2.connect('http://sandbox', { createConnection: () => pipe });
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    if (session.closed || session.destroyed) socket.destroy();
    else join(socket, session.request({ ':method': 'POST' }));
  });
  session.on('error', () => server.close());
  await once(server.listen(port, loopback), 'listening');
}

/** Inside the sandbox: connects each stream to the app. */
export function relayToApp(pipe: Duplex, url: string): void {
  const { port, loopback = 'localhost' } = addressOf(url);
  const server = http2.createServer().on('stream', (stream) => {
    stream.respond();
    join(stream, connect({ port, host: loopback, allowHalfOpen: true, noDelay: true }));
  });
  server.emit('connection', pipe);
}
