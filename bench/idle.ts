// What a gate costs while it has nothing to do.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../lib/config/package-root.ts';
import { atMost, type Figure, median, mib, ms, under } from './figure.ts';
import { withIdleGate } from './idle-gate.ts';

const BOARD = { pulls: 50, tickets: 500 };
/** Eight hours, at one probe a minute. */
const NIGHT_PROBES = 480;
const MEMORY_SAMPLES = 24;
const HEAP_FROM = 500;
const HEAP_TO = 5_000;
const STATUS_RUNS = 21;

export function night(): Promise<Figure[]> {
  return withIdleGate(BOARD, async ({ stage: { github, linear, model }, probe, memory }) => {
    for (const service of [github, linear]) service.requests.length = 0;
    // Resident memory rises and falls with garbage collection, so one sample would be a matter of luck.
    const samples: number[] = [];
    while (samples.length < MEMORY_SAMPLES) {
      await probe(NIGHT_PROBES / MEMORY_SAMPLES);
      samples.push((await memory()).rss);
    }
    const [toGitHub, toLinear] = [github.requests.length / NIGHT_PROBES, linear.requests.length / NIGHT_PROBES];
    const [gateRss, bareRss] = [median(samples), bareNodeRss()];
    return [
      { measure: `model calls in an idle night of ${NIGHT_PROBES} probes`, ...atMost(0, model.requests.length) },
      {
        measure: `requests per idle probe, at ${BOARD.pulls} open pull requests`,
        ...atMost(2, toGitHub + toLinear),
        detail: `${toGitHub} to GitHub, ${toLinear} to Linear`,
      },
      {
        measure: "the idle gate's resident memory, against a bare `node`",
        ...atMost(5, gateRss / bareRss, '×'),
        detail: `${mib(gateRss)} (peak ${mib(Math.max(...samples))}), ${mib(bareRss)}`,
      },
    ];
  });
}

function bareNodeRss(): number {
  const script = 'fs.writeSync(1, String(process.memoryUsage.rss()))';
  return Number(execFileSync(process.execPath, ['-e', script], { env: {}, encoding: 'utf8' }));
}

export function heap(): Promise<Figure[]> {
  return withIdleGate({ pulls: 10, tickets: 50 }, async ({ probe, memoryAfterGc }) => {
    await probe(HEAP_FROM);
    const early = await memoryAfterGc();
    await probe(HEAP_TO - HEAP_FROM);
    const late = await memoryAfterGc();
    return [
      {
        measure: `growth of the live heap from probe ${HEAP_FROM} to ${HEAP_TO}`,
        ...under(5, (late.heapUsed / early.heapUsed - 1) * 100, '%'),
        detail: `${mib(early.heapUsed)} to ${mib(late.heapUsed)}; resident ${mib(early.rss)} to ${mib(late.rss)}`,
      },
    ];
  });
}

/** Runs cli.mjs, which in a checkout also checks for changed sources. An installed package skips that. */
export function status(): Promise<Figure[]> {
  return withIdleGate(BOARD, async ({ stage: { dir, shell, envFile } }) => {
    function time(...args: string[]): number {
      const startedAt = performance.now();
      execFileSync(process.execPath, args, { cwd: dir, env: shell });
      return performance.now() - startedAt;
    }
    // The two alternate, so that other load on the machine slows both alike.
    const runs = Array.from({ length: STATUS_RUNS }, () => ({
      bare: time('-e', '0'),
      ours: time(join(packageRoot, 'cli.mjs'), '--env', envFile, 'status'),
    }));
    const [ours, bare] = [median(runs.map((run) => run.ours)), median(runs.map((run) => run.bare))];
    const measure = '`status`, against `node -e 0`';
    return [{ measure, ...atMost(12, ours / bare, '×'), detail: `${ms(ours)}, ${ms(bare)}` }];
  });
}
