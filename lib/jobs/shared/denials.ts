// What a person is told when Claude Code's permissions have stopped an agent.
import type { Denial } from '../../bridge/denials.ts';
import { oneLine } from '../../text/format.ts';
import { fenced, paragraphs } from '../../text/markdown.ts';
import { JobEnd } from './context.ts';

/** The last ones, as those are what the agent gave up on. */
const DENIALS_LISTED = 10;
const FOR_PROTECTED_PATH =
  'Claude Code protects such paths as .claude, .husky, .vscode and .npmrc, and no allow rule overrides that. Make that change yourself and push it to this branch, or say how to do without it.';
const FOR_RULE =
  "To permit a call, remove the deny or ask rule that matches it from LO_DISALLOWED_TOOLS or from Claude Code's settings (the repository's or your own), or add a rule to LO_ALLOWED_TOOLS. A changed setting needs a restart. Or say how to do without it.";

function describe(denials: Denial[]): { calls: string; cure: string } {
  const calls = new Set(denials.map(({ tool, target }) => `${oneLine(tool)}: ${oneLine(target)}`));
  const cures = new Set(denials.map(({ isProtected }) => (isProtected ? FOR_PROTECTED_PATH : FOR_RULE)));
  return { calls: [...calls].slice(-DENIALS_LISTED).join('\n'), cure: paragraphs(...cures) };
}

/** What was denied and the cure, as Markdown. Null if nothing was. */
export function deniedNote(denials: Denial[] = []): string | null {
  if (denials.length === 0) return null;
  const { calls, cure } = describe(denials);
  return paragraphs('Claude Code denied the agent permission for:', fenced(calls), cure);
}

/** Ends a job whose agent did not finish. After a denial it is not tried again, as that would be denied too. */
export function unfinished(message: string, denials: Denial[] = []): JobEnd {
  if (denials.length === 0) return new JobEnd('failed', message);
  const { calls, cure } = describe(denials);
  const detail = paragraphs(`${message}. It was denied:`, calls);
  return new JobEnd('failed', message, { reason: 'Claude Code denied the agent a permission', detail, cure });
}
