// How a machine reads in `status`, the report and the page.
import type { MachineStatus } from '../loop/status.ts';
import { count, dollars } from '../text/format.ts';
import type { MachineWork } from './report.ts';

export function describeMachine({ state, problem, agents, free, text }: MachineStatus): string {
  if (state === 'left') return 'it has left';
  if (state !== 'joined') return problem ?? state;
  return `${count(agents, 'agent')}, ${free} free. ${problem ? `But ${problem}` : `Its limit: ${text}`}`;
}

export function describeMachineWork({ name, cost, labels, keptWorktrees, state }: MachineWork): string[] {
  const work =
    cost.jobs > 0 ? `${count(cost.jobs, 'job')} for ${dollars(cost.costUsd)}, on ${labels.join(', ')}` : 'no job';
  const now = { joined: '', left: '; it has left', gone: '; it is not responding', refused: '; it is refused' }[state];
  return [`${name}: ${work}${now}`, ...keptWorktrees.map((dir) => `Unpushed work is kept in ${dir}`)];
}
