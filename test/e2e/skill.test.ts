import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { installedClaude } from '../../demo/model/cli.ts';
import type { Turn } from '../../demo/model/index.ts';
import { bash, say } from '../../demo/model/moves.ts';
import { packageRoot } from '../../lib/config/package-root.ts';
import { night } from '../support/night.ts';

/** Does what the skill's page says, as the model gets it: its one command line, and `start` for no arguments. */
function followTheSkill(turn: Turn) {
  const line = /^node ".*" COMMAND$/m.exec(turn.text)?.[0];
  if (!line) return undefined;
  const words = /The user's arguments:(.*)/.exec(turn.text)![1].trim();
  const [ran] = turn.calls;
  return ran ? say(ran.output) : bash(line.replace('COMMAND', words || 'start'));
}

test('/linear-orchestrator starts a gate that outlives Claude Code, and status and stop find it', async () => {
  const { dir, shell, envFile, model, ticket, ready } = await night({ lines: followTheSkill });
  // A copy, so that an .env beside this checkout's SKILL.md is not the one that is found.
  const skill = join(shell.HOME, '.claude', 'skills', 'linear-orchestrator');
  for (const name of ['SKILL.md', 'cli.mjs', 'package.json', 'dist', 'prompts', 'agent-skills']) {
    cpSync(join(packageRoot, name), join(skill, name), { recursive: true });
  }
  symlinkSync(join(packageRoot, 'node_modules'), join(skill, 'node_modules'));
  symlinkSync(envFile, join(skill, '.env'));

  const env = {
    ...shell,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  async function slash(words = '') {
    const args = ['-p', `/linear-orchestrator ${words}`.trim(), '--permission-mode', 'dontAsk'];
    return (await execa(installedClaude()!, args, { cwd: dir, env, extendEnv: false, stdin: 'ignore' })).stdout;
  }
  const issue = ticket('Write a note');

  expect(await slash()).toMatch(/The gate is running.*The first tick started\s+ENG-1: take the ticket/s);
  await ready(issue);
  expect(await slash('status')).toMatch(/Gate +running.*Slots.*per agent.*ready +ENG-1 #1.*✓ review.*✓ CI/s);
  expect(await slash('stop')).toMatch(/The gate has stopped.*ready +ENG-1 #1/s);
});
