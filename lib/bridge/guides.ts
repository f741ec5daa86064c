/** Where the CLI looks for a repository's conventions and commands. */
export const GUIDE_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md'];

/** Matches at any depth. Case-insensitive, because macOS finds `claude.md` when asked for `CLAUDE.md`. */
const AGENT_CONFIG = /(^|\/)(\.claude(\/|$)|(CLAUDE\.md|CLAUDE\.local\.md|AGENTS\.md|\.mcp\.json)$)/i;

/** Whether a path in a repository instructs or configures the CLI. */
export function isAgentConfig(path: string): boolean {
  return AGENT_CONFIG.test(path);
}
