import { type Control, controlLoop, controlTicket, findItem } from '../loop/control.ts';
import { runnerFor } from '../loop/services.ts';
import { Store } from '../store/store.ts';
import { type Common, configure, report } from './command.ts';
import { currentStatus } from './current-world.ts';

/** `pause` and `resume` without a ticket mean the whole loop. */
export async function steer(control: Control, options: Common, name?: string): Promise<void> {
  const config = configure(options);
  const store = Store.open(config.stateDir);
  const message =
    name === undefined
      ? controlLoop(store, control as 'pause' | 'resume')
      : controlTicket(
          { store, runner: runnerFor(config, store) },
          control,
          findItem((await currentStatus(config, store)).items, name),
        );
  report(options, { message }, message);
}
