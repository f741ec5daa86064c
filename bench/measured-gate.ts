import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { command } from '../demo/command.ts';
import { alwaysGreen, type Repository } from '../demo/github/index.ts';
import { fullQuota } from '../demo/github/quota.ts';
import { POINTS_PER_HOUR, REQUESTS_PER_HOUR } from '../demo/linear/service.ts';
import { installedClaude } from '../demo/model/cli.ts';
import type { Script } from '../demo/model/index.ts';
import { ordinary } from '../demo/script/ordinary.ts';
import { openStage, type Stage, type Variables } from '../demo/stage.ts';
import { packageRoot } from '../lib/config/package-root.ts';
import { lastProbe } from '../lib/store/facts.ts';
import { Store } from '../lib/store/store.ts';

/** Reached only when something is broken. */
const TIMEOUT_MS = 300_000;
const POLL_MS = 2;

export interface MeasuredGate {
  stage: Stage;
  store: Store;
  /** Makes the gate probe this many times, back to back. */
  probe(times?: number): Promise<void>;
  memory(): Promise<NodeJS.MemoryUsage>;
  memoryAfterGc(): Promise<NodeJS.MemoryUsage>;
}

interface GateOptions {
  settings?: Variables;
  prepare?: (stage: Stage) => void | Promise<void>;
  script?: Script;
  repository?: Repository;
}

export async function waitFor<T>(what: string, check: () => T | undefined | false): Promise<T> {
  for (const deadline = performance.now() + TIMEOUT_MS; performance.now() < deadline; await sleep(POLL_MS)) {
    const found = check();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** Starts the built gate as a user does. Its timer is set to a day, so it probes only when it is woken. */
export async function withGate<T>(
  { settings, prepare, script = ordinary, repository }: GateOptions,
  measure: (gate: MeasuredGate) => Promise<T>,
): Promise<T> {
  const claude = installedClaude();
  if (!claude) throw new Error('The benchmark needs the dev dependencies. Run `npm ci`');
  const dir = mkdtempSync(join(tmpdir(), 'lo-bench-'));
  const stage = await openStage(dir, script, claude, repository);
  try {
    stage.github.ci = alwaysGreen(stage.github);
    stage.configure({ LO_POLL_SECONDS: '86400', LO_BROWSER: 'off', ...settings });
    await prepare?.(stage);
    return await measure(await start(stage));
  } finally {
    await command(stage, 'stop', '--now');
    await stage.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

async function start(stage: Stage): Promise<MeasuredGate> {
  const file = join(stage.dir, 'memory.json');
  const meter = { NODE_OPTIONS: `--require "${join(packageRoot, 'bench', 'meter.cjs')}"`, BENCH_MEMORY_FILE: file };
  const { failed, stdout, stderr } = await command(
    { ...stage, shell: { ...stage.shell, ...meter } },
    'start',
    '--json',
  );
  if (failed) throw new Error(`The gate did not start: ${stderr}`);
  const { pid } = JSON.parse(stdout);
  const store = Store.open(stage.stateDir);
  await waitFor('the first probe', () => lastProbe.read(store));

  async function probe(times = 1): Promise<void> {
    for (let done = 0; done < times; done++) {
      // A night's probes would otherwise use up an hour's rate limits in seconds.
      Object.assign(stage.owner.github.quota, fullQuota());
      Object.assign(stage.linear.rateLimit, { requestsRemaining: REQUESTS_PER_HOUR, pointsRemaining: POINTS_PER_HOUR });
      const before = lastProbe.read(store)?.at;
      process.kill(pid, 'SIGUSR2');
      await waitFor('a probe', () => lastProbe.read(store)?.at !== before);
      const { unreadable } = lastProbe.read(store) ?? {};
      if (unreadable) throw new Error(`A probe failed: ${unreadable}`);
    }
  }

  async function readMemory(signal: NodeJS.Signals): Promise<NodeJS.MemoryUsage> {
    rmSync(file, { force: true });
    process.kill(pid, signal);
    await waitFor('the meter', () => existsSync(file));
    return JSON.parse(readFileSync(file, 'utf8'));
  }

  return { stage, store, probe, memory: () => readMemory('SIGWINCH'), memoryAfterGc: () => readMemory('SIGURG') };
}
