import { type Control, controlLoop, controlNamed } from '../loop/control.ts';
import { runnerFor } from '../loop/services.ts';
import { Store } from '../store/store.ts';
import { type Common, configure, report } from './command.ts';
import { currentWorlds } from './current-world.ts';

/** `pause` and `resume` without a ticket mean the whole loop. */
export async function steer(control: Control, options: Common, name?: string): Promise<void> {
  const config = configure(options);
  const store = Store.open(config.stateDir);
  const message =
    name === undefined
      ? controlLoop(config, store, control as 'pause' | 'resume')
      : controlNamed({ store, runner: runnerFor(config, store) }, control, await currentWorlds(config, store), name);
  report(options, { message }, message);
}
