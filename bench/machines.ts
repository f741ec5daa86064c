// What more machines gain, what Temporal costs, and what a ticket asks of GitHub and Linear.
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from '../demo/machines.ts';
import type { Script } from '../demo/model/index.ts';
import { ordinary } from '../demo/script/ordinary.ts';
import type { Logged } from '../demo/server.ts';
import type { Stage } from '../demo/stage.ts';
import { HOW_TO_GET_TEMPORAL, hasTemporal } from '../demo/temporal.ts';
import { installSdk } from '../lib/runners/temporal/sdk.ts';
import { atLeast, atMost, type Figure, reported, rounded, seconds } from './figure.ts';
import { type MeasuredGate, withGate } from './measured-gate.ts';

const TICKETS = 4;
const TURN_MS = 45_000;
const PROBE_MS = 1_000;
/** Reached only when something is broken. */
const MAX_PROBES = 1_000;
const SETTLING_PROBES = 5;
const IDLE_PROBES = 10;

const waiting: Script = async (turn) => {
  if (turn.calls.length === 0) await sleep(TURN_MS);
  return ordinary(turn);
};

interface Usage {
  requests: number;
  writes: number;
  points: number;
}

interface Board {
  tookMs: number;
  /** Of one idle probe, and of one ticket beyond the probes of the timer. */
  idle: Usage[];
  perTicket: Usage[];
}

function usageOf(requests: Logged[], shares: number): Usage {
  return {
    requests: requests.length / shares,
    writes: requests.filter(({ writes }) => writes).length / shares,
    points: requests.reduce((sum, { cost }) => sum + (cost?.points ?? 0), 0) / shares,
  };
}

async function workBoard({ stage, probe }: MeasuredGate): Promise<Board> {
  const { github, linear, team, owner } = stage;
  const takeRequests = (): Logged[][] => [github, linear].map(({ requests }) => requests.splice(0));
  let probes = 0;
  async function probeWhile(goesOn: () => boolean): Promise<void> {
    for (; goesOn(); probes++) {
      if (probes === MAX_PROBES) throw new Error('Gave up waiting for the board');
      await Promise.all([probe(), sleep(PROBE_MS)]);
    }
  }
  takeRequests();
  const startedAt = performance.now();
  for (let n = 1; n <= TICKETS; n++) linear.addIssue({ team, title: `Write note ${n}`, assignee: owner.linear });
  await probeWhile(() => github.pulls.filter(({ isDraft }) => !isDraft).length < TICKETS);
  const [tookMs, untilReady] = [performance.now() - startedAt, probes];
  await probeWhile(() => probes < untilReady + SETTLING_PROBES);
  const busy = takeRequests().map((requests) => usageOf(requests, TICKETS));
  await probe(IDLE_PROBES);
  const idle = takeRequests().map((requests) => usageOf(requests, IDLE_PROBES));
  const perTicket = busy.map(({ requests, writes, points }, index) => ({
    writes,
    requests: requests - ((idle[index]?.requests ?? 0) * probes) / TICKETS,
    points: points - ((idle[index]?.points ?? 0) * probes) / TICKETS,
  }));
  return { tookMs, idle, perTicket };
}

/** Each worker has one slot. With none, the local runner has one. */
async function onWorkers(count: number): Promise<Board> {
  let cluster: Cluster | undefined;
  async function prepare(stage: Stage): Promise<void> {
    if (count === 0) return;
    cluster = await Cluster.open(stage);
    await cluster.join(count, { LO_MAX_AGENTS: '1' });
  }
  const settings = { LO_CHECK_COMMAND: 'off', LO_MAX_AGENTS: count === 0 ? '1' : '0' };
  return withGate({ settings, prepare, script: waiting }, (gate) => workBoard(gate).finally(() => cluster?.close()));
}

export async function machines(): Promise<Figure[]> {
  if (!hasTemporal()) throw new Error(`The part "machines" needs a Temporal server. ${HOW_TO_GET_TEMPORAL}`);
  await installSdk(() => {});
  const [four, one, local] = [await onWorkers(4), await onWorkers(1), await onWorkers(0)];
  const idleRequests = ({ idle }: Board): number => idle.reduce((sum, { requests }) => sum + requests, 0);
  return [
    {
      measure: 'the speed of four workers, against one',
      ...atLeast(3.6, one.tookMs / four.tookMs, '×'),
      detail: `${seconds(four.tookMs)} against ${seconds(one.tookMs)}`,
    },
    {
      measure: 'the time of one worker through Temporal, against the local runner',
      ...atMost(1.1, one.tookMs / local.tookMs, '×'),
      detail: `${seconds(one.tookMs)} against ${seconds(local.tookMs)}`,
    },
    {
      measure: 'requests per idle probe, with four workers',
      ...atMost(idleRequests(local), idleRequests(four)),
      detail: `${idleRequests(one)} with one, ${idleRequests(local)} with none`,
    },
    ...one.perTicket.map(({ requests, writes, points }, index) => ({
      measure: `requests to ${['GitHub', 'Linear'][index]} for a clean ticket`,
      ...reported(requests),
      detail: `${rounded(writes)} writes, ${rounded(points)} GraphQL points`,
    })),
  ];
}
