import { summarise, truncate } from './activity.ts';
import type { ResultEvent } from './events.ts';

/** A tool call that Claude Code did not permit. */
export interface Denial {
  tool: string;
  /** The command, or the file. */
  target: string;
  /** It names a path that Claude Code lets no agent write, whatever the rules allow. */
  isProtected: boolean;
}

/** The CLI does not say why it denied a call, so these come from its documentation. They only choose the advice. */
const PROTECTED =
  /(?<![\w.-])(\.(git|claude|husky|vscode|idea|devcontainer|cargo|yarn|mvn|npmrc|yarnrc(\.yml)?|envrc|gitmodules|pre-commit-config\.yaml|mcp\.json)|lefthook\.yml)(?![\w.-])/;
const WRITING_TOOLS = ['Bash', 'Edit', 'Write', 'NotebookEdit'];

export function denialsOf({ permission_denials }: ResultEvent, cwd: string): Denial[] {
  return permission_denials.map(({ tool_name: tool, tool_input }) => {
    const target = summarise(tool_input).replaceAll(`${cwd}/`, '');
    return { tool, target: truncate(target), isProtected: WRITING_TOOLS.includes(tool) && PROTECTED.test(target) };
  });
}
