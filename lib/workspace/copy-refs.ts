import type { Git } from './git.ts';

/** Makes the refs below `target` in `to` the same as those below `source` in `from`. `filters` are for-each-ref's. */
export async function copyRefs(
  from: Git,
  source: string,
  to: Git,
  target: string,
  ...filters: string[]
): Promise<void> {
  const list = async (git: Git, prefix: string, ...more: string[]): Promise<Set<string>> => {
    const lines = await git.run(['for-each-ref', '--format=%(refname) %(objectname)', ...more, prefix]);
    return new Set(lines.split('\n').flatMap((line) => (line ? `${target}${line.slice(prefix.length)}` : [])));
  };
  const [wanted, present] = await Promise.all([list(from, source, ...filters), list(to, target)]);
  const deletions = [...present].filter((ref) => !wanted.has(ref)).map((ref) => `delete ${ref}\n`);
  const creations = [...wanted].filter((ref) => !present.has(ref)).map((ref) => `update ${ref}\n`);
  // One after the other, because git cannot replace the tag `a` with `a/b` at once.
  for (const input of [deletions.join(''), creations.join('')]) {
    // A ref that an agent has broken must not stop the job.
    if (input) await to.attempt(['update-ref', '--no-deref', '--stdin'], { input });
  }
}

/** For builds that take their version from `git describe`. Any other tag goes, such as one that an agent made. */
export function copyTags(from: Git, to: Git, ...filters: string[]): Promise<void> {
  return copyRefs(from, 'refs/tags/', to, 'refs/tags/', ...filters);
}
