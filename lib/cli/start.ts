import { withoutCredentials } from '../config/inheritance.ts';
import { layoutOf } from '../config/layout.ts';
import { stamped } from '../loop/log.ts';
import { anyRepository, type GateServices, isConnected, setupOf } from '../loop/services.ts';
import { isAlive } from '../machine/identity.ts';
import { JOB_TAG } from '../machine/tagged.ts';
import { lines, print } from '../machine/terminal.ts';
import { detach } from '../runners/local/detach.ts';
import { runsJobs } from '../runners/setup.ts';
import { lastProbe } from '../store/facts.ts';
import { findGate } from '../store/gate-file.ts';
import { jobsSince } from '../store/jobs.ts';
import { checkedServices } from './checkup.ts';
import { type Common, configure, report } from './command.ts';
import { currentStatus } from './current-world.ts';
import { runGate } from './run-gate.ts';
import { runningGate } from './running-gate.ts';
import { publicAction, section, showAction } from './show.ts';
import { until } from './until.ts';

/** The first probe reads every pull request of ours. Claude Code gives a command two minutes. */
const FIRST_PROBE_MS = 60_000;

export async function start(options: Common & { foreground?: boolean }): Promise<void> {
  const config = configure(options);
  const running = await runningGate(config.stateDir);
  if (running) {
    const { pid, overdue } = running;
    const text = lines(alreadyRunning(pid), overdue && `But ${overdue}.`);
    if (options.foreground) throw new Error(text);
    return report(options, { started: false, pid, overdue }, text);
  }

  const services = await checkedServices(config);
  if (!options.foreground) return startDetached(options, services);
  services.store.close();
  await runGate(setupOf(services), (text) => print(stamped(text)));
  // A request that waits for news of a job on another machine would keep the process alive.
  if (!runsJobs(config)) process.exit();
}

function alreadyRunning(pid: number): string {
  return `A gate is already running for this repository, as process ${pid}.`;
}

async function startDetached(options: Common, services: GateServices): Promise<void> {
  const { config, store, repositories } = services;
  const startedAt = Date.now();
  const gate = await detach('gate', { ...withoutCredentials(process.env), [JOB_TAG]: undefined });
  await gate.send(setupOf(services));
  const hasProbed = (): boolean => lastProbe.read(store)?.pid === gate.id.pid;
  await until(() => hasProbed() || !isAlive(gate.id), FIRST_PROBE_MS);

  const { pid } = findGate(store) ?? {};
  if (!pid) throw new Error(`The gate ended as soon as it started. See ${layoutOf(config.stateDir).log}`);
  if (pid !== gate.id.pid) return report(options, { started: false, pid, overdue: null }, alreadyRunning(pid));
  const status = hasProbed() ? await currentStatus(config, store) : null;
  const jobs = jobsSince(store, startedAt).flatMap((row) => (row.startedAt >= startedAt ? [row.job] : []));
  const text = lines(
    `The gate is running on ${config.repositories.map(({ repo }) => repo).join(', ')}, as process ${pid}.`,
    ...repositories.map(
      (one) =>
        !isConnected(one) && `Warning: ${one.config.name} is left out until it passes its checks: ${one.problem}`,
    ),
    !anyRepository(services).identity.board &&
      'No Linear key is set, so it runs on GitHub alone. Give it work with `task "…"`.',
    status?.gate.url && `The live view is at ${status.gate.url}; run \`open\` to see it.`,
    status?.gate.viewProblem,
    status?.storeProblem && `Warning: ${status.storeProblem}.`,
    status?.webhooks && 'problem' in status.webhooks && status.webhooks.problem,
    section('The first tick started', jobs.map(showAction)) ??
      (status ? `The first probe started no agent: ${status.reason}.` : 'Its first probe is still under way.'),
  );
  report(options, { started: true, pid, url: status?.gate.url ?? null, jobs: jobs.map(publicAction) }, text);
}
