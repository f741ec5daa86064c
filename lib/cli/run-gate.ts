import { gate } from '../../gate.ts';
import { installSentinel } from '../bridge/sentinel.ts';
import { layoutOf } from '../config/layout.ts';
import { Alarm } from '../loop/alarm.ts';
import { type Log, logTo } from '../loop/log.ts';
import { connect } from '../loop/services.ts';
import type { Setup } from '../runners/setup.ts';
import { releaseLock, takeLock } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { serve } from '../web/serve.ts';

/** Until the gate has noticed that its store was deleted, `stop` and `start` cannot find it. */
const FOLLOW_MS = 1_000;

/** Makes this process the gate until it is signalled. `echo` gets a copy of the log. */
export async function runGate(setup: Setup, echo: Log = () => {}): Promise<void> {
  const { stateDir } = setup.config;
  const store = Store.open(stateDir);
  const alarm = new Alarm();
  const stopping = new AbortController();
  stopping.signal.addEventListener('abort', alarm.ring);
  // Before the lock is taken: a worker signals whoever holds it, and an unhandled SIGUSR2 kills.
  process.on('SIGUSR2', alarm.ring);
  for (const name of ['SIGTERM', 'SIGINT']) process.on(name, () => stopping.abort());

  const other = takeLock(store, 'gate');
  if (other) throw new Error(`A gate is already running for this repository, as process ${other.pid}`);
  const toFile = logTo(layoutOf(stateDir).log);
  const log: Log = (text) => {
    toFile(text);
    echo(text);
  };
  installSentinel(stateDir);
  log(`the gate started, as process ${process.pid}`);
  const services = connect(setup, store);
  const servers = await serve(services, alarm.ring, log);
  store.onReplaced = () => {
    if (takeLock(store, 'gate')) stopping.abort();
    else servers.announce();
  };
  setInterval(() => store.followFile(), FOLLOW_MS).unref();
  await gate(services, alarm, stopping.signal, log);
  servers.close();
  log('the gate stopped');
  releaseLock(store, 'gate');
}
