import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Hono } from 'hono';
import { packageRoot } from '../config/package-root.ts';
import { anyRepository, type GateServices } from '../loop/services.ts';
import { plannerFor } from '../roadmap/planner.ts';
import { api } from './api.ts';
import { mcpApp } from './mcp.ts';

/** The page holds no data, so it needs no token. */
const ASSETS = [
  ['/', 'page.html', 'text/html'],
  ['/page.js', 'page.js', 'text/javascript'],
  ['/page.css', 'page.css', 'text/css'],
  ['/page.svg', 'page.svg', 'image/svg+xml'],
] as const;

/** Everything on the gate's web port. */
export function webApp(services: GateServices): Hono {
  const { config, store, linear, redact } = anyRepository(services);
  const app = mcpApp(config.settings.LO_WEB_HOST, store, linear && plannerFor(linear, config), redact);
  app.route('/api', api(services));
  for (const [path, file, type] of ASSETS) {
    app.get(path, async (c) => {
      const text = await readFile(join(packageRoot, 'dist', file), 'utf8');
      return c.body(text, 200, { 'content-type': `${type}; charset=utf-8` });
    });
  }
  return app;
}
