import type { ComponentChildren, VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { MachineStatus, Status } from '../../loop/status.ts';
import { gigabytes } from '../../plan/slots.ts';
import { count, dollars, duration } from '../../text/format.ts';
import { Sentence } from './components.tsx';
import { localTime, withLocalTimes } from './time.ts';
import { Offline } from './use-api.ts';

/** A large machine has dozens of slots, which is too many to draw. */
const SLOTS_DRAWN = 12;

export function Gauges({ status }: { status: Status }): VNode {
  const { agents, slots, machines, gate, now } = status;
  const isOffline = useContext(Offline);
  // An age would stand still while the gate does not answer.
  const when = (at: number): string => (isOffline ? `at ${localTime(at)}` : `${duration(now - at)} ago`);
  const slotIndexes = Array.from({ length: Math.min(SLOTS_DRAWN, agents.length + slots.free) }, (_, index) => index);
  return (
    <dl class="gauges panel">
      <Gauge name="Agents" value={`${agents.length} at work`} note={`${count(slots.free, 'slot')} free: ${slots.text}`}>
        <span class="slots">
          {slotIndexes.map((index) => (
            <i key={index} class={index < agents.length ? 'taken' : ''} />
          ))}
        </span>
      </Gauge>
      {machines ? <MachineGauges machines={machines} /> : <OwnGauges status={status} />}
      <Gauge name="Spent" value={dollars(status.spentTodayUsd)} note="in the last 24 hours" />
      <Gauge name="Last probe" value={gate.lastProbeAt ? when(gate.lastProbeAt) : 'None yet'} note={status.reason} />
    </dl>
  );
}

function OwnGauges({ status: { agents, machine, quota, now } }: { status: Status }): VNode {
  const week = quota && quota.resetsAt > now ? quota : null;
  const taken = agents.reduce((sum, { rssBytes }) => sum + rssBytes, 0);
  return (
    <>
      <Gauge
        name="Memory"
        value={`${gigabytes(machine.availableBytes)} free`}
        note={`agents use ${gigabytes(taken)}`}
      />
      <Gauge
        name="Week's quota"
        value={week ? `${Math.round(week.weeklyUsed * 100)}% used` : 'Unknown'}
        note={week ? `resets in ${duration(week.resetsAt - now)}` : 'Claude has not reported one'}
      >
        {week && (
          <span class="meter">
            <i style={{ width: `${Math.min(1, week.weeklyUsed) * 100}%` }} />
          </span>
        )}
      </Gauge>
    </>
  );
}

/** The gate's own memory and quota say nothing when its jobs run elsewhere. */
function MachineGauges({ machines }: { machines: MachineStatus[] }): VNode {
  const joined = machines.filter(({ state }) => state === 'joined');
  const names = (some: MachineStatus[]): string => some.map(({ name }) => name).join(', ');
  const troubled = machines.filter(({ problem }) => problem);
  return (
    <>
      <Gauge name="Machines" value={`${joined.length} joined`} note={names(joined)} />
      <Gauge name="Machines with a problem" value={String(troubled.length || 'None')} note={names(troubled)} />
    </>
  );
}

function Gauge(props: { name: string; value: string; note: string; children?: ComponentChildren }): VNode {
  return (
    <div>
      <dt>{props.name}</dt>
      <dd class="value">
        {props.value}
        {props.children}
      </dd>
      <dd class="note" title={withLocalTimes(props.note)}>
        <Sentence text={props.note} />
      </dd>
    </div>
  );
}
