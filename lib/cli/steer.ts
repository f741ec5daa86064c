import { type Control, controlLoop, controlNamed } from '../loop/control.ts';
import { runnerFor } from '../loop/services.ts';
import { findGate } from '../store/gate-file.ts';
import { Store } from '../store/store.ts';
import { type Common, configure, report } from './command.ts';
import { currentWorlds } from './current-world.ts';

/** `pause` and `resume` without a ticket mean the whole loop. */
export async function steer(control: Control, options: Common, name?: string): Promise<void> {
  const config = configure(options);
  const store = Store.open(config.stateDir);
  const runner = runnerFor(config, store);
  const message =
    name === undefined
      ? controlLoop(config, store, control as 'pause' | 'resume')
      : controlNamed({ store, runner }, control, await currentWorlds(config, store), name);
  if (!findGate(store)) await runner.synchronize?.();
  report(options, { message }, message);
}
