// The routes under /api, which are public: docs/api.md describes them.
import { existsSync, readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { UsageError } from '../domain/errors.ts';
import type { World } from '../domain/world.ts';
import { CONTROLS, controlLoop, controlNamed } from '../loop/control.ts';
import { rememberedWorlds } from '../loop/observe.ts';
import type { GateServices } from '../loop/services.ts';
import { statusOf } from '../loop/status.ts';
import { followUp, listTasks, repositoryOfTask, startTask } from '../loop/tasks.ts';
import { waitAtMost } from '../machine/retry.ts';
import { morningReport } from '../report/report.ts';
import { parseSince } from '../report/since.ts';
import { readStats, STATS_SINCE } from '../report/stats.ts';
import { screenshotPath } from '../store/screenshots.ts';
import { oneLine } from '../text/format.ts';
import { earlierEvents, feed, feedPage } from './feed.ts';
import { fieldOf, readBody } from './guards.ts';
import { sendOnce } from './send-once.ts';
import { timeline } from './timeline.ts';
import { holdsWebToken } from './token.ts';

/** The longest task fits, even with every character escaped. */
export const MAX_BODY_BYTES = 64 * 1024;
/** How long a request waits for GitHub. The reading goes on afterwards, so the next request has less to do. */
const SERVICE_MS = 10_000;

type Env = { Variables: { body: Buffer } };

export function api(services: GateServices): Hono<Env> {
  const { config, store } = services;
  const app = new Hono<Env>();

  async function worlds(): Promise<World[]> {
    const remembered = await rememberedWorlds(config, store);
    if (!remembered) throw new HTTPException(503, { message: 'The first probe is still under way' });
    return remembered;
  }

  app.use(async (c, next) => {
    if (!holdsWebToken(store, c.req.raw)) {
      const error = 'Send "Authorization: Bearer TOKEN". `linear-orchestrator open --json` prints the token';
      return c.json({ error }, 401, { 'www-authenticate': 'Bearer realm="linear-orchestrator"' });
    }
    c.set('body', await readBody(c.req.raw, MAX_BODY_BYTES));
    return next();
  });

  app.get('/status', async (c) => c.json(statusOf(config, store, await worlds())));
  app.get('/jobs', (c) => c.json(timeline(store, parseSince(c.req.query('since'), Date.now()))));
  app.get('/feed', (c) => feed(c, store));
  app.get('/activity', (c) => c.json(earlierEvents(c, store)));
  app.get('/activity/page', (c) => c.json(feedPage(c, store)));
  app.get('/report', async (c) => {
    const since = parseSince(c.req.query('since'), Date.now());
    return c.json(await morningReport(config, store, await worlds(), since, async () => services, SERVICE_MS));
  });
  app.get('/stats', async (c) => {
    const since = parseSince(c.req.query('since') ?? STATS_SINCE, Date.now());
    const tooSlow = 'GitHub has not sent all the closed pull requests yet';
    return c.json(await waitAtMost(SERVICE_MS, readStats(services, await worlds(), since), tooSlow));
  });
  app.get('/pictures/:file{[0-9a-f]+\\.png}', (c) => {
    const file = screenshotPath(config.stateDir, c.req.param('file'));
    return existsSync(file) ? c.body(readFileSync(file), 200, { 'content-type': 'image/png' }) : c.notFound();
  });

  app.get('/tasks', (c) => c.json(listTasks(config, store)));
  app.get('/tasks/:key', (c) => {
    const [task] = listTasks(config, store, c.req.param('key'));
    if (!task) throw new HTTPException(404, { message: `There is no task "${oneLine(c.req.param('key'))}"` });
    return c.json(task);
  });
  app.post('/tasks', (c) => {
    const text = textOf(c.var.body);
    const repo = fieldOf(c.var.body, 'repo');
    const own = store.of(repositoryOfTask(config, text, repo ? String(repo) : undefined));
    return c.json({ key: sendOnce(store, c.req.raw, text, () => startTask(own, text)) }, 201);
  });
  app.post('/tasks/:key/messages', (c) => {
    const text = textOf(c.var.body);
    return c.json({ key: sendOnce(store, c.req.raw, text, () => followUp(store, c.req.param('key'), text)) }, 201);
  });

  for (const control of CONTROLS) {
    app.post(`/tickets/:name/${control}`, async (c) => {
      return c.json({ message: controlNamed(services, control, await worlds(), c.req.param('name')) });
    });
  }
  for (const control of ['pause', 'resume'] as const) {
    app.post(`/${control}`, (c) => c.json({ message: controlLoop(config, store, control) }));
  }
  return app;
}

function textOf(body: Buffer): string {
  const text = fieldOf(body, 'text');
  if (typeof text !== 'string') throw new UsageError('The body must be JSON, like {"text": "Add a footer"}');
  return text;
}
