import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { installedClaude } from '../../demo/model/cli.ts';
import { type Move, type Script, startModel } from '../../demo/model/index.ts';
import { result, steps } from '../../demo/model/moves.ts';
import { runTurn, type TurnRequest } from '../../lib/bridge/turn.ts';
import type { Activity } from '../../lib/domain/activity.ts';
import { scratch } from '../support/scratch.ts';

export const done = result({ answer: 'done' });
export const finished = { kind: 'result', value: { answer: 'done' } };
export const subscription = { CLAUDE_CODE_OAUTH_TOKEN: 'dummy' };

export const ordinary = {
  model: 'opus',
  rules: 'Be brief.',
  prompt: 'Do the work.',
  result: z.object({ answer: z.string() }),
  access: 'edit',
  tools: { allowed: [], disallowed: [], permissionMode: 'dontAsk' },
  readableDirs: [],
  mcpServers: {},
  skillDirs: [],
  subagents: {},
  denyRead: [],
  limits: { silenceMs: 60_000, totalMs: 90_000, commandMs: 60_000 },
  onStart() {},
  onQuota() {},
} satisfies Partial<TurnRequest<unknown>>;

/** The real CLI in a scratch home, talking to the scripted model. Every `run` after the first resumes the session. */
export async function fixture(script: Script | Move[], login: Record<string, string> = { ANTHROPIC_API_KEY: 'dummy' }) {
  const root = scratch();
  const [home, cwd, tempDir] = ['home', 'state/worktrees/eng-1', 'tmp'].map((name) => join(root, name));
  for (const dir of [home, cwd, tempDir]) mkdirSync(dir, { recursive: true });
  const model = await startModel(Array.isArray(script) ? (turn) => steps(turn, script) : script);
  const stop = new AbortController();
  onTestFinished(() => {
    stop.abort();
    return model.close();
  });
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: tempDir,
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    ...login,
  };
  const id = randomUUID();
  const activity: Activity[] = [];
  let runs = 0;

  function run(changes: Partial<TurnRequest<any>> = {}) {
    return runTurn({
      ...ordinary,
      bin: installedClaude()!,
      cwd,
      env,
      tempDir,
      session: { id, resume: runs++ > 0 },
      signal: stop.signal,
      onActivity: (entry) => activity.push(entry),
      ...changes,
    });
  }

  /** Writes a file under the scratch root, and returns its path. */
  function file(path: string, content: string, mode = 0o644) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode });
    return join(root, path);
  }

  function play(...moves: Move[]) {
    model.script = (turn) => steps(turn, moves);
  }

  const calls = () => model.turns.at(-1)!.calls;
  return { root, cwd, tempDir, env, id, model, activity, run, file, play, calls };
}

/** A shell command that ends when a file appears. */
export function until(path: string) {
  return `until [ -e '${path}' ]; do sleep 0.02; done`;
}
