// Tells an author which files our other open pull requests change.
import { messageOf } from '../../domain/errors.ts';
import type { Pull } from '../../domain/pull.ts';
import { oneLine } from '../../text/format.ts';
import type { Clone } from '../../workspace/clone.ts';
import type { JobContext } from './context.ts';
import { block } from './prompts.ts';

/** Together they keep the block under about 15,000 tokens. The newest pull requests are listed. */
const MAX_PULLS = 30;
const MAX_FILES = 40;

/** It is only a hint, so the author starts without it if git cannot tell. */
export async function otherPullsBlock(context: JobContext, own: Pull): Promise<string | null> {
  const { clone } = context.workspace;
  const open = (context.lastGitHubReading()?.pulls ?? []).filter(({ state }) => state === 'open');
  // The layers below it in a stack are in its worktree already.
  const ownBranches = new Set([own.branch, own.base]);
  for (const branch of ownBranches) ownBranches.add(open.find((pull) => pull.branch === branch)?.base ?? branch);
  const others = open.filter(({ branch, size }) => !ownBranches.has(branch) && size.files > 0);
  const listed = others.slice(-MAX_PULLS);
  if (listed.length === 0) return null;
  try {
    await clone.fetch(
      ...new Set(listed.flatMap(({ branch, base }) => [branch, base]).filter((name) => name !== clone.origin.base)),
    );
    const texts: string[] = [];
    for (const pull of listed) texts.push(await describeFiles(clone, pull));
    if (others.length > listed.length) texts.push(`${others.length - listed.length} older ones are not listed.`);
    return block('other-pull-requests', texts.join('\n'));
  } catch (error) {
    context.journal.report({
      type: 'warning',
      text: `Could not list the files of other pull requests: ${messageOf(error)}`,
    });
    return null;
  }
}

async function describeFiles({ git }: Clone, { number, origin, base, branch, isDraft }: Pull): Promise<string> {
  const range = `refs/remotes/origin/${base}...refs/remotes/origin/${branch}`;
  const files = await git.paths(['diff', '-z', '--name-only', '--no-renames', range]);
  const more = files.length > MAX_FILES ? [`and ${files.length - MAX_FILES} more`] : [];
  const lines = [...files.slice(0, MAX_FILES), ...more].map((line) => `  ${oneLine(line)}`);
  return [`#${number} (${origin.label}, ${isDraft ? 'draft' : 'ready'}):`, ...lines].join('\n');
}
