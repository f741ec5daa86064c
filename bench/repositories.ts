// What more repositories and teams add to an idle probe, at the same number of tickets and pull requests.
import { MOST_NODES } from '../demo/github/graphql/cost.ts';
import { HOURLY_LIMIT } from '../demo/github/quota.ts';
import { MAX_COMPLEXITY } from '../demo/linear/complexity.ts';
import { POINTS_PER_HOUR } from '../demo/linear/service.ts';
import type { Logged } from '../demo/server.ts';
import { atMost, type Figure, median, mib, ms, reported } from './figure.ts';
import { withIdleGate } from './idle-gate.ts';

const BOARD = { pulls: 50, tickets: 500 };
const TEAMS = 5;
/** Memory climbs over the first probes, until the heap has found its size. */
const WARM_UP_PROBES = 60;
const PROBES = 60;
const PROBES_PER_HOUR = 60;

interface Idle {
  toGitHub: Logged[];
  toLinear: Logged[];
  rss: number;
  liveHeap: number;
  probeMs: number;
}

function measureIdle(repositories: number, teams: number): Promise<Idle> {
  return withIdleGate({ ...BOARD, repositories, teams }, async ({ stage, probe, memory, memoryAfterGc }) => {
    const { github, linear } = stage;
    await probe(WARM_UP_PROBES);
    for (const service of [github, linear]) service.requests.length = 0;
    const [samples, times]: [number[], number[]] = [[], []];
    while (samples.length < PROBES) {
      const startedAt = performance.now();
      await probe();
      times.push(performance.now() - startedAt);
      samples.push((await memory()).rss);
    }
    const requests = { toGitHub: [...github.requests], toLinear: [...linear.requests] };
    return { ...requests, rss: median(samples), liveHeap: (await memoryAfterGc()).heapUsed, probeMs: median(times) };
  });
}

let ofOne: Idle | undefined;

/** `target` applies to the requests and the memory. The services' limits hold at any size. */
async function compare(count: number, target: typeof atMost): Promise<Figure[]> {
  ofOne ??= await measureIdle(1, 1);
  const { toGitHub, toLinear, rss, liveHeap, probeMs } = await measureIdle(count, TEAMS);
  const costs = (requests: Logged[], kind: 'points' | 'nodes'): number[] =>
    requests.map(({ cost }) => cost?.[kind] ?? 0);
  const hourly = (requests: Logged[]): number =>
    (costs(requests, 'points').reduce((sum, points) => sum + points, 0) / PROBES) * PROBES_PER_HOUR;
  const figures: Figure[] = [
    {
      measure: `requests per idle probe, with ${TEAMS} teams and ${BOARD.pulls} open pull requests`,
      ...target(2, (toGitHub.length + toLinear.length) / PROBES),
      detail: `${toGitHub.length / PROBES} to GitHub, ${toLinear.length / PROBES} to Linear; a probe takes ${ms(probeMs)}, and ${ms(ofOne.probeMs)} with one`,
    },
    {
      measure: 'nodes that the largest GitHub query may return',
      ...atMost(MOST_NODES, Math.max(...costs(toGitHub, 'nodes'))),
    },
    { measure: "GitHub's points per hour, at a probe a minute", ...atMost(HOURLY_LIMIT, hourly(toGitHub)) },
    {
      measure: 'complexity of the largest Linear query',
      ...atMost(MAX_COMPLEXITY, Math.max(...costs(toLinear, 'points'))),
    },
    { measure: "Linear's points per hour, at a probe a minute", ...atMost(POINTS_PER_HOUR, hourly(toLinear)) },
    {
      measure: 'resident memory, against one repository',
      ...target(1.25, rss / ofOne.rss, '×'),
      detail: `${mib(rss)}, ${mib(ofOne.rss)}; live heap ${mib(liveHeap)}, ${mib(ofOne.liveHeap)}`,
    },
  ];
  return figures.map((figure) => ({ ...figure, measure: `${count} repositories: ${figure.measure}` }));
}

export const repositories = (): Promise<Figure[]> => compare(10, atMost);

export const hundredRepositories = (): Promise<Figure[]> =>
  compare(100, (_limit, value, unit) => reported(value, unit));
