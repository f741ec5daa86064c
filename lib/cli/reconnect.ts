import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/errors.ts';
import type { Log } from '../loop/log.ts';
import { anyRepository, type GateServices, isConnected } from '../loop/services.ts';
import { PROBES_PAUSED } from '../plan/pauses.ts';
import { checkAgain } from './checkup.ts';

/** Tries again the repositories that failed their checks at start. It runs beside the probes, as a first fetch is slow. */
export async function reconnectWhenMended(gate: GateServices, wake: () => void, log: Log): Promise<void> {
  const { policy, identity } = anyRepository(gate);
  while (!gate.repositories.every(isConnected)) {
    await sleep(PROBES_PAUSED * policy.pollMs, undefined, { ref: false });
    for (const one of gate.repositories) {
      if (isConnected(one)) continue;
      const result = await checkAgain(one.config, gate.store, identity.board).catch((error) => ({
        problem: messageOf(error),
      }));
      if ('problem' in result) {
        one.problem = gate.redact(result.problem);
        continue;
      }
      gate.reconnect(one.config, result);
      log(`${one.config.name} works again`);
      wake();
    }
  }
}
