import { existsSync } from 'node:fs';
import { gate } from '../../gate.ts';
import { installSentinel } from '../bridge/sentinel.ts';
import { layoutOf } from '../config/layout.ts';
import { Alarm } from '../loop/alarm.ts';
import { type Log, logTo } from '../loop/log.ts';
import { anyRepository, connect } from '../loop/services.ts';
import { HEARTBEAT_MS, Watchdog } from '../loop/watchdog.ts';
import type { GateSetup } from '../runners/setup.ts';
import { firstStart, pushBlocks } from '../store/facts.ts';
import { becomeGate, recordHeartbeat } from '../store/gate-file.ts';
import { holdsLock } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { serve } from '../web/serve.ts';
import { reconnectWhenMended } from './reconnect.ts';

/** Makes this process the gate until it is signalled. `echo` gets a copy of the log. */
export async function runGate(setup: GateSetup, echo: Log = () => {}): Promise<void> {
  const { stateDir } = setup.config;
  const store = Store.open(stateDir);
  const alarm = new Alarm();
  const stopping = new AbortController();
  stopping.signal.addEventListener('abort', alarm.ring);
  // Before the lock is taken: a worker signals whoever holds it, and an unhandled SIGUSR2 kills.
  process.on('SIGUSR2', alarm.ring);
  for (const name of ['SIGTERM', 'SIGINT']) process.on(name, () => stopping.abort());

  const other = becomeGate(store);
  if (other) throw new Error(`A gate is already running for this repository, as process ${other.pid}`);
  const toFile = logTo(layoutOf(stateDir).log);
  const log: Log = (text) => {
    toFile(text);
    echo(text);
  };
  installSentinel(stateDir);
  // A restart is how a new key or e-mail address takes effect, so what waited for one is tried at once.
  for (const one of setup.config.repositories) pushBlocks.write(store.of(one), undefined);
  log(`the gate started, as process ${process.pid}`);
  const services = connect(setup, store);
  services.runner.watch?.(alarm.ring, log);
  const servers = await serve(services, alarm.ring, log);
  const watchdog = new Watchdog(anyRepository(services).policy.pollMs);
  void reconnectWhenMended(services, alarm.ring, log);

  /** A store without our lock is new, or an older copy. Either way, it must find the running workers again. */
  function registerAgain(): void {
    if (holdsLock(store, 'gate')) return;
    store.transaction(() => {
      if (becomeGate(store)) {
        stopping.abort();
        return;
      }
      firstStart.write(store, undefined);
      servers.announce();
    });
    alarm.ring();
  }

  const heartbeat = setInterval(() => {
    try {
      if (watchdog.tick() && existsSync(stateDir)) recordHeartbeat(stateDir);
      registerAgain();
    } catch {
      // The state folder cannot be written for now. The next probe says why.
    }
  }, HEARTBEAT_MS);
  await gate(services, { alarm, watchdog, stopped: stopping.signal }, log);
  clearInterval(heartbeat);
  servers.close();
  // Its lock and its file are left: they name a process that has ended, and removing them could need disk space.
  log('the gate stopped');
}
