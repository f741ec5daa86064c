// One probe, or one tick, outside the loop.

import { probe } from '../../gate.ts';
import { installSentinel } from '../bridge/sentinel.ts';
import type { GateConfig } from '../config/config.ts';
import { layoutOf } from '../config/layout.ts';
import { logTo } from '../loop/log.ts';
import { lines } from '../machine/terminal.ts';
import { labelOf, subjectOf } from '../plan/actions.ts';
import { warningsOf } from '../plan/broken.ts';
import { hostOf } from '../plan/distribute.ts';
import { plan } from '../plan/plan.ts';
import { Store } from '../store/store.ts';
import { checkedServices } from './checkup.ts';
import { type Common, conclude, configure, report, type Verdict } from './command.ts';
import { probeNow } from './current-world.ts';
import { publicAction, section, showAction } from './show.ts';

export async function probeOnce(options: Common): Promise<void> {
  conclude(options, await dryRun(configure(options)));
}

export async function dryRun(config: GateConfig): Promise<Verdict> {
  const worlds = await probeNow(config, Store.peek(config.stateDir));
  const { jobs, chores, items, slots, reason } = plan(...worlds);
  const { unreadable } = hostOf(worlds);
  const actions = [...jobs, ...chores];
  const idle = items.filter(
    ({ key, pr, stage, repoName }) =>
      !actions.some((one) => subjectOf(one).key === key && one.repoName === repoName) &&
      (pr === null || stage === 'draft'),
  );
  const text = lines(
    reason,
    ...worlds.flatMap((world) => warningsOf(world, worlds)).map((warning) => `Warning: ${warning}.`),
    section('A tick would', actions.map(showAction)),
    section(
      'It would not act on',
      idle.map((item) => `  ${labelOf(item)}: ${item.reason}`),
    ),
  );
  const planned = { jobs: jobs.map(publicAction), chores: chores.map(publicAction) };
  const value = {
    reason,
    unreadable,
    slots,
    ...planned,
    items,
  };
  return { value, text, exitCode: unreadable ? 1 : 0 };
}

export async function tickOnce(options: Common & { dryRun?: boolean }): Promise<void> {
  if (options.dryRun) return probeOnce(options);
  const services = await checkedServices(configure(options));
  const { stateDir } = services.config;
  installSentinel(stateDir);
  const { reason, unreadable, results } = await probe(services, logTo(layoutOf(stateDir).log));
  const shown = results.map(({ action, error, skipped }) => {
    return showAction(action) + (error ? ` (failed: ${error})` : '') + (skipped ? ` (skipped: ${skipped})` : '');
  });
  const actions = results.map(({ action, ...result }) => ({ ...publicAction(action), ...result }));
  report(options, { reason, unreadable, actions }, lines(reason, ...shown));
  if (unreadable || results.some(({ error }) => error)) process.exitCode = 1;
}
