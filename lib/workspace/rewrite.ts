// Gives the commits that GitHub lacks their final messages and signatures. Their files stay as they are.
import { join } from 'node:path';
import type { WorktreeReader } from './worktree-reader.ts';

export interface UnpushedCommit {
  id: string;
  tree: string;
  parents: string[];
  author: { name: string; email: string; date: string };
  message: string;
}

/** Git runs in the clone, whose refs and settings no agent can change, on the worktree's objects. */
const objectsOf = ({ git }: WorktreeReader): Record<string, string> => ({
  GIT_OBJECT_DIRECTORY: join(git.gitDir, 'objects'),
});

/** Oldest first. */
export async function unpushedCommits(worktree: WorktreeReader): Promise<UnpushedCommit[]> {
  const format = '--format=%H%n%T%n%P%n%an%n%ae%n%ad%n%B';
  const args = [
    'log',
    '-z',
    '--topo-order',
    '--reverse',
    '--date=raw',
    format,
    await worktree.head(),
    '--not',
    '--remotes',
  ];
  return (await worktree.clone.git.paths(args, { env: objectsOf(worktree) })).map((entry) => {
    const [id = '', tree = '', parents = '', name = '', email = '', date = '', ...lines] = entry.split('\n');
    return {
      id,
      tree,
      parents: parents.split(' ').filter(Boolean),
      author: { name, email, date },
      message: lines.join('\n'),
    };
  });
}

/** Returns the new id of each commit that changed. The branch moves last, so a kill or a locked key changes nothing. */
export async function rewriteUnpushed(
  worktree: WorktreeReader,
  messageFor: (commit: UnpushedCommit) => string,
  isSigned: boolean,
): Promise<Map<string, string>> {
  const commits = await unpushedCommits(worktree);
  const newIds = new Map<string, string>();
  for (const commit of commits) {
    const { id, tree, author } = commit;
    const message = messageFor(commit);
    // A signature that is there already may be an agent's own, so it is replaced too.
    if (!isSigned && message === commit.message && !commit.parents.some((parent) => newIds.has(parent))) continue;
    const parents = commit.parents.map((parent) => newIds.get(parent) ?? parent);
    const by = { GIT_AUTHOR_NAME: author.name, GIT_AUTHOR_EMAIL: author.email, GIT_AUTHOR_DATE: `@${author.date}` };
    newIds.set(
      id,
      await worktree.clone.commit(tree, parents, { message, isSigned }, { ...objectsOf(worktree), ...by }),
    );
  }
  const head = commits.at(-1)?.id ?? '';
  const newHead = newIds.get(head);
  if (newHead) await worktree.git.run(['update-ref', 'HEAD', newHead, head]);
  return newIds;
}
