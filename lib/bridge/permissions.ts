import { existsSync, realpathSync } from 'node:fs';
import type { Access, TurnRequest } from './request.ts';

const EDITING = ['Edit', 'Write', 'NotebookEdit'];
const READING = ['Bash', 'Read', 'Glob', 'Grep', 'Skill', 'ToolSearch', 'ListMcpResourcesTool', 'ReadMcpResourceTool'];

interface Grant {
  tools: string[];
  allow: string[];
  /** Tools that the operator's rules cannot allow. */
  forbidden: string[];
}

const GRANTS: Record<Access, Grant> = {
  edit: { tools: [...READING, ...EDITING, 'Agent'], allow: ['Bash', 'Edit(./**)', 'Agent'], forbidden: [] },
  read: { tools: READING, allow: ['Bash'], forbidden: EDITING },
  // With no rule for Bash, the CLI runs only what it knows to be read-only. It checks flags, which a rule
  // such as `Bash(git diff *)` would not: `git diff --output=FILE` writes.
  inspect: { tools: READING, allow: [], forbidden: [...EDITING, 'Bash'] },
};

/** The operator's rules go in flags, because one malformed rule would invalidate the whole settings file. */
export function permissionFlags({ access, tools }: TurnRequest<unknown>): string[] {
  const allowed = tools.allowed.filter((rule) => !GRANTS[access].forbidden.includes(toolOf(rule)));
  const builtIn = allowed.map(toolOf).filter((name) => !name.startsWith('mcp__'));
  const disallowed = access === 'edit' ? tools.disallowed : [...tools.disallowed, ...EDITING];
  return [
    `--permission-mode=${access === 'inspect' ? 'dontAsk' : tools.permissionMode}`,
    `--tools=${[...new Set([...GRANTS[access].tools, ...builtIn])].join(',')}`,
    ...allowed.map((rule) => `--allowedTools=${rule}`),
    ...disallowed.map((rule) => `--disallowedTools=${rule}`),
  ];
}

/** Our own rules, for the settings file, where a path may hold spaces and commas. Reading `cwd` needs no rule. */
export function permissionRules(
  { access, mcpServers }: TurnRequest<unknown>,
  paths: { readable: string[]; denied: string[] },
): { allow: string[]; deny: string[] } {
  const servers = Object.keys(mcpServers).map((name) => `mcp__${name.replace(/[^\w-]/g, '_')}`);
  const readable = paths.readable.flatMap(withRealPath);
  return {
    allow: [...GRANTS[access].allow, 'Skill', ...servers, ...readable.map((dir) => readRule(dir, '/**'))],
    deny: paths.denied.map((path) => readRule(path, '')),
  };
}

/** The CLI follows a symlink only if both paths are allowed, and on macOS the temp folder is behind one. */
function withRealPath(path: string): string[] {
  return existsSync(path) ? [...new Set([path, realpathSync(path)])] : [path];
}

function toolOf(rule: string): string {
  return rule.replace(/\(.*/s, '').trim();
}

/** Rules are gitignore patterns, in which an absolute path starts with two slashes. */
function readRule(path: string, suffix: string): string {
  return `Read(/${path.replace(/[\\*?[\]]/g, '\\$&')}${suffix})`;
}
