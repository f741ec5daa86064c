import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../lib/config/package-root.ts';
import { atMost, type Figure, median, ms } from './figure.ts';
import { withIdleGate } from './idle-gate.ts';

const RUNS = 21;

/** Through cli.mjs, which in a checkout also looks for changed sources. A package skips that. */
export function commands(): Promise<Figure[]> {
  return withIdleGate({ pulls: 50, tickets: 500 }, async ({ stage: { dir, shell, envFile } }) => {
    function time(...args: string[]): number {
      const startedAt = performance.now();
      execFileSync(process.execPath, args, { cwd: dir, env: shell });
      return performance.now() - startedAt;
    }
    return ['status', '--help'].map((name) => {
      // In turns, so that other load on the machine slows both alike.
      const runs = Array.from({ length: RUNS }, () => ({
        bare: time('-e', '0'),
        ours: time(join(packageRoot, 'cli.mjs'), '--env', envFile, name),
      }));
      const [ours, bare] = [median(runs.map((run) => run.ours)), median(runs.map((run) => run.bare))];
      const measure = `\`${name}\`, against \`node -e 0\``;
      return { measure, ...atMost(4, ours / bare, '×'), detail: `${ms(ours)}, ${ms(bare)}` };
    });
  });
}
