import { once } from 'node:events';
import { UsageError } from '../domain/errors.ts';
import { anyRepository } from '../loop/services.ts';
import { plannerFor } from '../roadmap/planner.ts';
import { liveView } from '../store/facts.ts';
import { liveHolder } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { listen } from '../web/listen.ts';
import { mcpApp } from '../web/mcp.ts';
import { type Common, configure, report } from './command.ts';
import { servicesFor } from './identify.ts';

/** Serves /mcp where the gate would, until it is signalled. */
export async function mcp(options: Common): Promise<void> {
  const config = configure(options);
  const { LO_WEB_HOST: host, LO_WEB_PORT: port } = config.settings;
  if (!config.credentials.linear) throw new UsageError('The MCP tools work on Linear, so LINEAR_API_KEY must be set');
  if (port === 'off') throw new UsageError('LO_WEB_PORT is "off", but the MCP server needs a port');
  const store = Store.open(config.stateDir);
  const view = liveHolder(store, 'gate') && liveView.read(store);
  if (view && 'url' in view) {
    return report(options, { url: `${view.url}/mcp` }, `The gate already serves it, at ${view.url}/mcp`);
  }

  const { linear, redact } = anyRepository(await servicesFor(config, store));
  const app = mcpApp(host, store, linear && plannerFor(linear, config), redact);
  const { url, close } = await listen({ host, port, setting: 'LO_WEB_PORT' }, app);
  const signalled = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  report(options, { url: `${url}/mcp` }, `The MCP server is at ${url}/mcp. Ctrl-C ends it.`);
  await signalled;
  close();
}
