import { existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Argv } from '../machine/run.ts';
import type { ProcessOptions } from '../machine/supervise.ts';
import { permissionFlags, permissionRules } from './permissions.ts';
import { ignorePlaceholders } from './placeholders.ts';
import type { Limits, TurnRequest } from './request.ts';
import { packageFolders, sandboxSettings } from './sandbox.ts';

const CLI_ENV = {
  // A background command or a scheduled prompt would keep the CLI alive after its result.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_CRON: '1',
  // Memory would carry an author's reasoning to its reviewer.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  DISABLE_AUTOUPDATER: '1',
};

/** The command for one turn. The files that it names are written to `folder`. */
export function prepareCommand(request: TurnRequest<unknown>, folder: string): ProcessOptions & { argv: Argv } {
  const { session, limits, sandbox } = request;
  const secrets = join(folder, 'private');
  const shared = join(folder, 'shared');
  const denied = [...request.denyRead, secrets];
  mkdirSync(secrets);
  const file = (name: string, content: string): string => {
    writeFileSync(join(secrets, name), content, { mode: 0o600 });
    return join(secrets, name);
  };
  const settings = {
    permissions: permissionRules(request, {
      readable: [...request.readableDirs, shared, ...linkSkills(request.skillDirs, shared)],
      denied,
    }),
    attribution: { commit: '', pr: '' },
    ...(sandbox && { sandbox: sandboxSettings(sandbox, denied) }),
  };
  const args = [
    '--print',
    '--verbose',
    '--input-format=stream-json',
    '--output-format=stream-json',
    '--replay-user-messages',
    '--forward-subagent-text',
    ...[session.resume ? '--resume' : '--session-id', session.id],
    `--model=${request.model}`,
    `--json-schema=${JSON.stringify(z.toJSONSchema(request.result, { target: 'draft-7', io: 'input' }))}`,
    `--append-system-prompt-file=${file('rules.md', request.rules)}`,
    // Otherwise a resumed session keeps the rules that it started with.
    '--system-prompt-snapshot=off',
    `--settings=${file('settings.json', JSON.stringify(settings))}`,
    `--mcp-config=${file('mcp.json', JSON.stringify({ mcpServers: request.mcpServers }))}`,
    '--strict-mcp-config',
    `--agents=${file('agents.json', JSON.stringify(request.subagents))}`,
    `--add-dir=${shared}`,
    ...permissionFlags(request),
    ...(limits.maxBudgetUsd === undefined ? [] : [`--max-budget-usd=${limits.maxBudgetUsd}`]),
  ];
  const env = {
    ...(sandbox && packageFolders(request.cwd)),
    ...commandTimeouts(limits),
    ...request.env,
    ...CLI_ENV,
    ...(sandbox && ignorePlaceholders(shared, request.env)),
  };
  return { argv: [request.bin, ...args], cwd: request.cwd, env };
}

/** The CLI's own limits are two and ten minutes, which many test suites pass. */
function commandTimeouts({ commandMs, totalMs }: Limits): Record<string, string> {
  return { BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(commandMs)), BASH_MAX_TIMEOUT_MS: String(Math.ceil(totalMs)) };
}

/**
 * Symlinks skills into `folder`, where `--add-dir` loads them under their own names (a plugin would add a prefix).
 * Returns the skills' real paths.
 */
function linkSkills(skillDirs: string[], folder: string): string[] {
  const links = join(folder, '.claude', 'skills');
  mkdirSync(links, { recursive: true });
  const linked: string[] = [];
  for (const dir of skillDirs.filter((dir) => existsSync(dir))) {
    for (const name of readdirSync(dir)) {
      if (!existsSync(join(dir, name, 'SKILL.md')) || existsSync(join(links, name))) continue;
      const skill = realpathSync(join(dir, name));
      symlinkSync(skill, join(links, name));
      linked.push(skill);
    }
  }
  return linked;
}
