import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import type { Scope } from '../../domain/scopes.ts';
import { MAX_PLAN_BYTES } from '../plan-input.ts';
import type { Planner } from '../planner.ts';
import { serverFor } from './server.ts';

/** JSON-RPC's code for an error of the server's own. */
const SERVER_ERROR = -32000;

export interface McpContext {
  /** The token's scopes; undefined if it is unknown, revoked or expired. */
  authorize(token: string): Scope[] | undefined;
  planner: Planner;
}

/** Stateless Streamable HTTP: every request brings its token and gets a server of its own. */
export async function handleMcp(request: Request, context: McpContext): Promise<Response> {
  const token = /^[Bb]earer +(lo_pat_[0-9a-f]{32})$/.exec(request.headers.get('authorization') ?? '')?.[1];
  if (!token) return unauthorised('Send "Authorization: Bearer lo_pat_…".');
  const scopes = context.authorize(token);
  if (!scopes) return unauthorised('The token is unknown, revoked or expired.');
  if (request.method === 'DELETE') return new Response(null, { status: 204 });
  if (request.method !== 'POST') return failure(405, 'This server is stateless: use POST.', { allow: 'POST, DELETE' });

  const server = serverFor(context.planner, scopes);
  const transport = new WebStandardStreamableHTTPServerTransport({
    enableJsonResponse: true,
    maxRequestBodySize: MAX_PLAN_BYTES,
  });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request);
  } finally {
    await server.close();
  }
}

function unauthorised(reason: string): Response {
  const message = `${reason} \`linear-orchestrator token create\` makes a token.`;
  return failure(401, message, { 'www-authenticate': 'Bearer realm="linear-orchestrator"' });
}

function failure(status: number, message: string, headers: Record<string, string>): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code: SERVER_ERROR, message } }, { status, headers });
}
