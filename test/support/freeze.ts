import type { Machine } from '../../demo/machines.ts';
import { tagPrefix } from '../../lib/config/layout.ts';
import { identify, type ProcessId, signal } from '../../lib/machine/identity.ts';
import { taggedProcesses } from '../../lib/machine/tagged.ts';

export async function jobProcessesOf({ stateDir }: Machine): Promise<ProcessId[]> {
  return (await taggedProcesses(tagPrefix(stateDir))).flatMap(({ pid }) => identify(pid) ?? []);
}

/** Stops a machine's worker and its jobs, as a closed lid does. Each part can be thawed by itself. */
export async function freeze(machine: Machine): Promise<{ worker(): void; jobs(): void }> {
  const worker = [identify(machine.process?.pid ?? 0) ?? []].flat();
  const send = (ids: ProcessId[], name: NodeJS.Signals): void => {
    for (const id of ids) signal(id, name);
  };
  send(worker, 'SIGSTOP');
  const jobs = await jobProcessesOf(machine);
  send(jobs, 'SIGSTOP');
  return { worker: () => send(worker, 'SIGCONT'), jobs: () => send(jobs, 'SIGCONT') };
}
