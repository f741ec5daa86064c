import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Turn } from '../demo/model/index.ts';
import { ordinary } from '../demo/script/ordinary.ts';
import { partOf } from '../demo/script/reading.ts';
import { loadConfig } from '../lib/config/config.ts';
import { layoutOf } from '../lib/config/layout.ts';
import { SPARES } from '../lib/plan/prepared.ts';
import { activityAfter, lastActivityId } from '../lib/store/activity.ts';
import { jobsSince } from '../lib/store/jobs.ts';
import { PreparedFolder } from '../lib/workspace/prepared-folder.ts';
import { atMost, type Figure, rounded, seconds } from './figure.ts';
import { heavyRepository } from './heavy-repository.ts';
import { type MeasuredGate, waitFor, withGate } from './measured-gate.ts';

const LEAST_BYTES = 300e6;
const TURN_MS = 20_000;
/** More than one ticket reports. */
const MAX_EVENTS = 10_000;

type Heavy = ReturnType<typeof heavyRepository>;

const opensTurn = ({ calls }: Turn): boolean => calls.length === 0;

async function withHeavyRepository<T>(work: (repository: Heavy) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'lo-bench-'));
  try {
    return await work(heavyRepository(dir));
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Files a ticket and wakes the gate, as a webhook would. Returns the time from its claim to the model's first request. */
async function startTicket({ stage, probe }: MeasuredGate): Promise<number> {
  const { linear, model, team, owner } = stage;
  const [toLinear, toModel] = [linear.requests.length, model.requests.length];
  linear.addIssue({ team, title: 'Write a note', assignee: owner.linear });
  await probe();
  const claim = await waitFor('the claim', () =>
    linear.requests.slice(toLinear).find(({ name }) => name === 'createAttachment'),
  );
  return (await waitFor("the agent's first request", () => model.requests[toModel])).at - claim.at;
}

function untilReady({ stage }: MeasuredGate, index: number): Promise<unknown> {
  return waitFor('a ready pull request', () => stage.github.pulls[index]?.isDraft === false);
}

/** The first ticket on a lockfile. Its review lasts until the spare copies are made, as one of minutes would. */
async function firstTicket(gate: MeasuredGate): Promise<number> {
  const folder = new PreparedFolder(layoutOf(gate.stage.stateDir).prepared);
  const hasSpares = (): boolean => folder.list().some(({ id }) => folder.sparesOf(id).length === SPARES);
  gate.stage.model.script = async (turn) => {
    if (partOf(turn) === 'review') await waitFor('the spare copies', hasSpares);
    return ordinary(turn);
  };
  const delay = await startTicket(gate);
  await untilReady(gate, 0);
  // For the chores that follow a promotion.
  await gate.probe(2);
  // What the kernel has yet to write would slow whichever side comes next.
  execFileSync('sync');
  return delay;
}

function installedBytes({ stage }: MeasuredGate): number {
  const { worktrees } = layoutOf(stage.stateDir);
  const sizes = readdirSync(worktrees, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => {
      const entries = readdirSync(join(worktrees, name, 'node_modules'), { recursive: true, withFileTypes: true });
      return entries.reduce((sum, one) => sum + (one.isFile() ? statSync(join(one.parentPath, one.name)).size : 0), 0);
    });
  const least = Math.min(...sizes);
  if (least < LEAST_BYTES) throw new Error(`A worktree has only ${least} bytes of dependencies`);
  return least;
}

export function warm(): Promise<Figure[]> {
  return withHeavyRepository(async (repository) => {
    const [first, next, bytes] = await withGate({ repository }, async (gate) => {
      return [await firstTicket(gate), await startTicket(gate), installedBytes(gate)] as const;
    });
    execFileSync('sync');
    const cold = await withGate({ repository, settings: { LO_WARM_GB: '0' } }, startTicket);
    const measure = `from claim to the agent's first request, warm against cold, with ${rounded(bytes / 1e6)} MB installed`;
    const detail = `${seconds(next)} against ${seconds(cold)}. The ticket that prepared the workspace took ${seconds(first)}`;
    return [{ measure, ...atMost(0.2, next / cold, '×'), detail }];
  });
}

export function overhead(): Promise<Figure[]> {
  return withHeavyRepository((repository) =>
    withGate({ repository }, async (gate) => {
      const { model } = gate.stage;
      await firstTicket(gate);
      model.script = async (turn) => {
        if (opensTurn(turn)) await sleep(TURN_MS);
        return ordinary(turn);
      };
      const [earlierTurns, lastEvent, filedAt] = [model.turns.length, lastActivityId(gate.store), performance.now()];
      await startTicket(gate);
      await untilReady(gate, 1);
      const orchestrated = performance.now() - filedAt;

      const turns = model.turns.slice(earlierTurns).filter(opensTurn);
      const checks = activityAfter(gate.store, lastEvent, MAX_EVENTS).filter(
        ({ activity }) => activity.type === 'step' && activity.text.startsWith('Checking '),
      ).length;
      // The two ready pull requests are now tried together, which would slow the bare side down.
      await gate.probe();
      await waitFor('the trial', () =>
        jobsSince(gate.store, 0).some(({ job, endedAt }) => job.kind === 'trial' && endedAt),
      );
      const bare = await runBare(gate, repository, turns, checks);
      const measure = 'a clean ticket from Todo to ready, against its turns and checks run bare';
      const detail = `${seconds(orchestrated)} against ${seconds(bare)}. Turns: ${turns.length}, checks: ${checks}`;
      return [{ measure, ...atMost(1.25, orchestrated / bare, '×'), detail }];
    }),
  );
}

/** The same prompts through `claude -p`, and the check, in a checkout that is installed before the clock starts. */
async function runBare({ stage }: MeasuredGate, { files }: Heavy, turns: Turn[], checks: number): Promise<number> {
  const { agentEnv: env, settings } = loadConfig(stage.envFile, stage.shell);
  const cwd = join(stage.dir, 'bare');
  const run = (program: string, args: string[], input = ''): Promise<{ stdout: string }> => {
    const running = promisify(execFile)(program, args, { cwd, env });
    running.child.stdin?.on('error', () => {}).end(input);
    return running;
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const identity = 'git config user.name Robin && git config user.email robin@example.com';
  await run('sh', ['-c', `git init -q && ${identity} && git add -A && git commit -qm Start && npm ci && sync`]);

  const startedAt = performance.now();
  for (const { prompt, resultSchema } of turns) {
    const flags = [
      '--output-format=json',
      '--permission-mode=dontAsk',
      '--allowedTools=Bash',
      `--json-schema=${JSON.stringify(resultSchema)}`,
    ];
    const { stdout } = await run(settings.LO_CLAUDE_BIN, ['--print', ...flags], prompt);
    if (!JSON.parse(stdout).structured_output) throw new Error(`A bare turn gave no result: ${stdout}`);
  }
  for (let done = 0; done < checks; done++) await run('npm', ['test']);
  const took = performance.now() - startedAt;
  if (!(await run('git', ['ls-files', 'notes'])).stdout) throw new Error('The bare author committed nothing');
  return took;
}
