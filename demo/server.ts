import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface Call {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Cost {
  points: number;
  nodes?: number;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: string | Buffer;
  /** For the request log. */
  cost?: Cost;
}

/** A line of the request log. */
export interface Logged {
  at: number;
  method: string;
  path: string;
  /** The GraphQL operation, or the route. */
  name: string;
  writes: boolean;
  /** The credential that came with the request, as it was sent. */
  authorization: string | undefined;
  /** When the answer was complete, or either side gave up. */
  endedAt?: number;
  /** What a GraphQL query cost: GitHub's points and possible nodes, or Linear's complexity. */
  cost?: Cost;
}

/**
 * - `outage` answers 502 and does nothing, and `hang` does nothing and never answers.
 * - The others do the work. `lost` then drops the connection, `cut` drops it halfway through the body, and `stall`
 *   falls silent there.
 */
export type Fault = 'outage' | 'hang' | 'lost' | 'cut' | 'stall' | 'rate-limit';

export interface Service {
  describe(call: Call): Pick<Logged, 'name' | 'writes'>;
  answer(call: Call): Promise<Reply> | Reply;
  rateLimited(call: Call): Reply;
}

export interface StandIn {
  url: string;
  requests: Logged[];
  /** Asked before each request is served. It may wait, to hold the request at that point. */
  fault: (request: Logged) => Fault | undefined | Promise<Fault | undefined>;
  close(): Promise<void>;
}

export function json(status: number, value: unknown, headers: Record<string, string> = {}): Reply {
  return { status, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(value) };
}

function send(response: ServerResponse, { status, headers, body = '' }: Reply, fault?: Fault): void {
  if (fault === 'lost') response.destroy();
  else if (fault === 'cut' || fault === 'stall') {
    const half = Buffer.from(body).subarray(0, Math.ceil(body.length / 2));
    response.writeHead(status, headers).write(half, () => fault === 'cut' && response.destroy());
  } else response.writeHead(status, headers).end(body);
}

/** Serves a stand-in on a free loopback port, with a request log and faults on demand. */
export async function serve(service: Service): Promise<StandIn> {
  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', headers } = request;
    const call = { method, headers, url: new URL(request.url ?? '/', standIn.url), body: await buffer(request) };
    const { authorization } = headers;
    const logged: Logged = {
      at: Date.now(),
      method,
      path: call.url.pathname,
      authorization,
      ...service.describe(call),
    };
    standIn.requests.push(logged);
    response.once('close', () => Object.assign(logged, { endedAt: Date.now() }));
    const fault = await standIn.fault(logged);
    if (fault === 'outage') send(response, { status: 502, body: 'Bad Gateway' });
    else if (fault === 'rate-limit') send(response, service.rateLimited(call));
    else if (fault !== 'hang') {
      const reply = await service.answer(call);
      if (reply.cost) logged.cost = reply.cost;
      send(response, reply, fault);
    }
  }

  const server = createServer((request, response) =>
    handle(request, response).catch((error: Error) => send(response, json(500, { message: error.stack }))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const standIn: StandIn = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    fault: () => undefined,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
  return standIn;
}
