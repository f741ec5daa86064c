// The `worker` command: this machine runs jobs for a gate.
import { installSentinel } from '../bridge/sentinel.ts';
import { layoutOf } from '../config/layout.ts';
import { UsageError } from '../domain/errors.ts';
import { logTo, stamped } from '../loop/log.ts';
import { print, showChecks } from '../machine/terminal.ts';
import { serveGate } from '../runners/temporal/machine/serve-gate.ts';
import { diskPause, firstStart, modelPause, pushBlocks } from '../store/facts.ts';
import { liveHolder, takeLock } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { type Common, configure } from './command.ts';
import { examineAll, haveScreenshotsFailed } from './doctor.ts';
import { reconnectWhenMended } from './reconnect.ts';

export async function join(options: Common): Promise<void> {
  const config = configure(options, true);
  const { stateDir } = config;
  if (!config.settings.LO_TEMPORAL_ADDRESS) {
    throw new UsageError("LO_TEMPORAL_ADDRESS is not set. Give it the gate's value. docs/machines.md has the steps");
  }
  const refuse = (pid: number): Error =>
    new Error(
      `A worker is already running in ${stateDir}, as process ${pid}. To run a second one, give it its own LO_STATE_DIR and LO_MACHINE_NAME`,
    );
  const running = liveHolder(Store.peek(stateDir), 'gate');
  if (running) throw refuse(running.pid);

  const { checks, services } = await examineAll(config);
  if (!options.json) print(showChecks(checks));
  if (!services) {
    const isSetting = checks.some((one) => one.verdict === 'failed' && one.isSetting);
    throw new (isSetting ? UsageError : Error)(
      options.json ? showChecks(checks) : 'This machine has not joined. Fix what failed',
    );
  }
  const { store, repositories } = services;
  const failedScreenshots = config.repositories
    .filter((one) => haveScreenshotsFailed(checks, one))
    .map(({ repo }) => repo);
  // It takes the gate's place in its own store, and so a job's process signals it too. An unhandled SIGUSR2 kills.
  process.on('SIGUSR2', () => {});
  const other = takeLock(store, 'gate');
  if (other) throw refuse(other.pid);
  firstStart.write(store, firstStart.read(store) ?? Date.now());
  installSentinel(stateDir);
  function resume(): void {
    diskPause.write(store, undefined);
    for (const one of config.repositories) {
      modelPause.write(store.of(one), undefined);
      pushBlocks.write(store.of(one), undefined);
    }
  }
  // Whoever restarts a worker may have fixed what held it up.
  resume();

  const toFile = logTo(layoutOf(stateDir).log);
  function log(text: string): void {
    toFile(text);
    print(options.json ? JSON.stringify({ at: Date.now(), text }) : stamped(text));
  }
  const [leaving, stopping] = [new AbortController(), new AbortController()];
  function stop(): void {
    log('stopping the running jobs. Their work is kept');
    leaving.abort();
    stopping.abort();
  }
  process.on('SIGTERM', stop);
  process.on('SIGINT', () => {
    if (leaving.signal.aborted) return stop();
    log('finishing the running jobs. Another Ctrl-C stops them');
    leaving.abort();
  });

  void reconnectWhenMended(services, () => {}, log);
  try {
    await serveGate({
      config,
      store,
      repositories,
      failedScreenshots,
      log,
      resume,
      leaving: leaving.signal,
      stopping: stopping.signal,
    });
  } finally {
    // Temporal's worker would keep the process alive. This lets an error be printed first.
    setImmediate(() => process.exit());
  }
}
