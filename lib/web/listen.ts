import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { messageOf } from '../domain/errors.ts';

export interface Listener {
  url: string;
  close(): void;
}

/** Where to listen, and the setting that said so. */
export interface Place {
  host: string;
  port: number;
  setting: string;
}

const EVERY_ADDRESS: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

export const hostInUrl = (address: string): string => (isIPv6(address) ? `[${address}]` : address);

export async function listen(place: Place, app: Pick<Hono, 'fetch'>): Promise<Listener> {
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(place.port, place.host), 'listening').catch((error) => {
    throw new Error(explain(error, place));
  });
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${hostInUrl(EVERY_ADDRESS[place.host] ?? place.host)}:${port}`,
    close: () => server.close().closeAllConnections(),
  };
}

function explain(error: NodeJS.ErrnoException, { host, port, setting }: Place): string {
  return error.code === 'EADDRINUSE'
    ? `port ${port} is in use. Set ${setting} to another, or to 0 for any free one`
    : `cannot listen on ${hostInUrl(host)}:${port} (${messageOf(error)}). Check LO_WEB_HOST and ${setting}`;
}
