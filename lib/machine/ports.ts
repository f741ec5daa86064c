import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

/**
 * Below the range that Linux and macOS use for outgoing connections. A job may not listen on its port for an hour,
 * and a port from that range could be taken in the meantime.
 */
export const JOB_PORTS = { first: 20_000, count: 10_000 };

/** A port that nothing listens on. `taken` are the ports reserved for jobs that may listen later. */
export async function freePort(taken: number[]): Promise<number> {
  const { first, count } = JOB_PORTS;
  const reserved = new Set(taken);
  // A random start keeps two orchestrators on one machine apart.
  const start = randomInt(count);
  for (let step = 0; step < count; step++) {
    const port = first + ((start + step) % count);
    // macOS can bind loopback and the wildcard address to one port at once, so both must be tried.
    if (!reserved.has(port) && (await canListen(port, '127.0.0.1')) && (await canListen(port))) return port;
  }
  throw new Error(`No port from ${first} to ${first + count - 1} is free`);
}

function canListen(port: number, host?: string): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', () => resolve(false));
    server.listen({ port, host }, () => server.close(() => resolve(true)));
  });
}
