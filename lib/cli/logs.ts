import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { GateConfig } from '../config/config.ts';
import { layoutOf } from '../config/layout.ts';
import { UsageError } from '../domain/errors.ts';
import { rememberedWorlds } from '../loop/observe.ts';
import { print, warn } from '../machine/terminal.ts';
import { describeAction, nameOf, subjectOf } from '../plan/actions.ts';
import { isNamed, refuseAmbiguous } from '../plan/names.ts';
import { plan } from '../plan/plan.ts';
import { activityAfter } from '../store/activity.ts';
import { findJob, type JobRow, jobsOf, jobsSince } from '../store/jobs.ts';
import { Store } from '../store/store.ts';
import { describeActivity } from '../text/activity.ts';
import { dollars, oneLine } from '../text/format.ts';
import { type Common, configure } from './command.ts';

const PAGE = 1_000;
const FOLLOW_MS = 250;

export async function logs(options: Common & { follow?: boolean }, name?: string): Promise<void> {
  const config = configure(options);
  const printNews = name ? await ticketLog(options, config, name) : gateLog(options, layoutOf(config.stateDir).log);
  printNews();
  while (options.follow) {
    await sleep(FOLLOW_MS);
    printNews();
  }
}

function gateLog({ json }: Common, file: string): () => void {
  let shown = 0;
  return () => {
    const all = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    // Fewer lines than before means that the file was rotated.
    for (const line of all.slice(all.length < shown ? 0 : shown)) {
      const [time = '', ...words] = line.split(' ');
      print(json ? JSON.stringify({ at: Date.parse(time), text: words.join(' ') }) : line);
    }
    shown = all.length;
  };
}

/** The last probe knows what no job names yet: a ticket that is queued, and the pull request that a first job opened. */
async function workNamed(
  name: string,
  config: GateConfig,
  store: Store,
): Promise<{ key: string; scope: string | null }> {
  const namesOf = (scope: string): { repo?: string; repoName?: string } => {
    const own = config.repositories.find((one) => one.scope === scope);
    return { repo: own?.repo, repoName: own?.routing && own.name };
  };
  const jobs = jobsSince(store, 0).map(({ job, scope }) => ({ ...subjectOf(job), ...namesOf(scope), scope }));
  const worlds = (await rememberedWorlds(config, store)) ?? [];
  const items = (worlds.length > 0 ? plan(...worlds).items : []).map((item) => {
    return { ...item, scope: worlds.find(({ policy }) => policy.repo === item.repo)?.policy.scope ?? '' };
  });
  const found = [...new Map([...items, ...jobs].filter(isNamed(name)).map((one) => [one.scope, one])).values()];
  refuseAmbiguous(name, found);
  if (found[0]) return { key: found[0].key, scope: found.length > 1 || !/#|^\d+$/.test(name) ? null : found[0].scope };
  const latest = [...new Set(jobs.map(({ label }) => label).reverse())].slice(0, 10).join(', ') || 'none';
  throw new UsageError(`No job has run for "${oneLine(name)}" on this machine. The latest were for: ${latest}`);
}

async function ticketLog({ json }: Common, config: GateConfig, name: string): Promise<() => void> {
  const store = Store.peek(config.stateDir);
  const { key, scope } = await workNamed(name, config, store);
  if (config.repositories.every((one) => jobsOf(store.of(one), key).length === 0))
    warn(`No job has run for ${oneLine(name)} yet.`);
  let last = { id: 0, jobId: '' };
  return () => {
    for (
      let rows = activityAfter(store, last.id, PAGE, key, scope);
      rows.length > 0;
      rows = activityAfter(store, last.id, PAGE, key, scope)
    ) {
      for (const row of rows) {
        const job = !json && row.jobId !== last.jobId && findJob(store, row.jobId);
        if (job) print(heading(job));
        const text = describeActivity(row.activity).replaceAll('\n', `\n${' '.repeat(9)}`);
        print(json ? JSON.stringify(row) : `${new Date(row.at).toTimeString().slice(0, 8)} ${text}`);
        last = row;
      }
    }
  };
}

function heading({ job, machine, costUsd, inputTokens, outputTokens }: JobRow): string {
  const spend = inputTokens > 0 ? ` (${dollars(costUsd)}; ${inputTokens} tokens in, ${outputTokens} out)` : '';
  return `── ${nameOf(job)}: ${describeAction(job)}${machine ? `, on ${machine}` : ''}${spend}`;
}
