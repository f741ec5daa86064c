import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { installedClaude } from '../../demo/model/cli.ts';
import { say } from '../../demo/model/moves.ts';
import { packageRoot } from '../../lib/config/package-root.ts';
import { fixture } from '../bridge/fixture.ts';

const json = (name: string) => JSON.parse(readFileSync(join(packageRoot, name), 'utf8'));

it("the plugin has the package's version, by which Claude Code knows of an update", () => {
  expect(json('.claude-plugin/plugin.json').version).toBe(json('package.json').version);
});

it('the plugin is valid, installs from a local marketplace, and gives /linear-orchestrator', async () => {
  const { root, cwd, env, model } = await fixture([say('Done.')]);
  // Without package.json, for which Claude Code would run `npm ci`.
  const market = join(root, 'market');
  for (const name of ['.claude-plugin', 'SKILL.md'])
    cpSync(join(packageRoot, name), join(market, name), { recursive: true });
  const claude = (...args: string[]) =>
    execa(installedClaude()!, args, { cwd, env, extendEnv: false, stdin: 'ignore' });

  await claude('plugin', 'validate', '--strict', market);
  await claude('plugin', 'install', 'linear-orchestrator', '--marketplace', market);
  await claude('-p', '/linear-orchestrator status');
  expect(model.turns[0]!.text).toContain(`node "${market}/cli.mjs"`);
});
