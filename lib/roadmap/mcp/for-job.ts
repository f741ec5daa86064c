import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Scope } from '../../domain/scopes.ts';
import type { Planner } from '../planner.ts';
import { handleMcp } from './http.ts';

export interface JobServer {
  url: string;
  token: string;
  close(): Promise<void>;
}

/** Serves the tools to one job's agent. The token is kept in memory only, so it needs no gate and ends with the job. */
export async function serveForJob(planner: Planner, scopes: Scope[]): Promise<JobServer> {
  const token = `lo_pat_${randomBytes(16).toString('hex')}`;
  const authorize = (given: string): Scope[] | undefined =>
    given.length === token.length && timingSafeEqual(Buffer.from(given), Buffer.from(token)) ? scopes : undefined;

  async function answer(request: Request): Promise<Response> {
    // A web page can reach loopback, by a cross-origin request or by DNS rebinding.
    const isLocal =
      request.headers.get('host') === url.host && (request.headers.get('origin') ?? url.origin) === url.origin;
    if (!isLocal) return new Response('Foreign Host or Origin', { status: 403 });
    if (new URL(request.url).pathname !== url.pathname) return new Response('Not Found', { status: 404 });
    return handleMcp(request, { authorize, planner });
  }

  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`);
  return {
    url: url.href,
    token,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
