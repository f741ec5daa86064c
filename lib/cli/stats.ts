import { table } from '../machine/terminal.ts';
import { parseSince } from '../report/since.ts';
import { readStats, STATS_SINCE } from '../report/stats.ts';
import { summaryOf, tablesOf } from '../report/stats-tables.ts';
import { describePeriod } from '../report/wording.ts';
import { Store } from '../store/store.ts';
import { oneLine } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';
import { type Common, configure, report } from './command.ts';
import { currentWorlds } from './current-world.ts';
import { servicesFor } from './identify.ts';

export async function stats(options: Common & { since?: string }): Promise<void> {
  const since = parseSince(options.since ?? STATS_SINCE, Date.now());
  const config = configure(options);
  const store = Store.peek(config.stateDir);
  const worlds = await currentWorlds(config, store);
  const value = await readStats(await servicesFor(config, store), worlds, since);
  const tables = tablesOf(value).map(({ title, columns, rows }) => {
    return `${title}\n${table([columns, ...rows.map(({ cells }) => cells.map((cell) => oneLine(cell)))])}`;
  });
  report(options, value, paragraphs(`Stats: ${describePeriod(value)}`, summaryOf(value).join('\n'), ...tables));
}
