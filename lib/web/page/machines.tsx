import type { VNode } from 'preact';
import type { MachineStatus } from '../../loop/status.ts';
import { describeMachine } from '../../report/machine-wording.ts';
import { Sentence } from './components.tsx';

export function Machines({ machines }: { machines: MachineStatus[] }): VNode {
  return (
    <details class="group" open>
      <summary>
        Machines <span class="muted">{machines.length}</span>
      </summary>
      {machines.map((machine) => (
        <p key={machine.name} class="machine" data-tone={toneOf(machine)}>
          <span class="pill">{machine.state}</span>
          <b>{machine.name}</b> <Sentence text={describeMachine(machine)} />
        </p>
      ))}
    </details>
  );
}

function toneOf({ state, problem }: MachineStatus): string {
  if (state === 'left') return 'stopped';
  return state !== 'joined' ? 'parked' : problem ? 'blocked' : 'ready';
}
