import type { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { handleMcp } from '../roadmap/mcp/http.ts';
import type { Planner } from '../roadmap/planner.ts';
import type { Store } from '../store/store.ts';
import { authorizeToken } from '../store/tokens.ts';
import { jsonApp, ownSiteOnly } from './guards.ts';

/** The guards of the web port, and /mcp. The gate adds the live view; the `mcp` command serves it as it is. */
export function mcpApp(host: string, store: Store, planner: Planner | null, redact: (text: string) => string): Hono {
  const app = jsonApp(redact);
  app.use(ownSiteOnly(host));
  app.all('/mcp', (c) => {
    if (!planner) throw new HTTPException(404, { message: 'The MCP server needs LINEAR_API_KEY, which is not set' });
    return handleMcp(c.req.raw, { planner, authorize: (token) => authorizeToken(store, token) });
  });
  return app;
}
