import { UsageError } from '../domain/errors.ts';
import { MARKDOWN, renderReport, TERMINAL } from '../report/render.ts';
import { morningReport } from '../report/report.ts';
import { parseSince } from '../report/since.ts';
import { Store } from '../store/store.ts';
import { type Common, configure, report } from './command.ts';
import { currentWorlds } from './current-world.ts';
import { servicesFor } from './identify.ts';

export async function morning(options: Common & { since?: string; markdown?: boolean }): Promise<void> {
  if (options.json && options.markdown) throw new UsageError('--json and --markdown are both given. Keep one');
  const since = parseSince(options.since, Date.now());
  const config = configure(options);
  const store = Store.peek(config.stateDir);
  const worlds = await currentWorlds(config, store);
  const value = await morningReport(config, store, worlds, since, () => servicesFor(config, store));
  report(options, value, renderReport(value, options.markdown ? MARKDOWN : TERMINAL));
}
