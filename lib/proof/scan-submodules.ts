// The part of the scan that looks at where the unpushed commits point submodules.
import type { ScanHit } from '../domain/proof.ts';
import { type Gitlink, gitlinksIn } from '../workspace/gitlinks.ts';
import type { Worktree } from '../workspace/worktree.ts';
import type { UnpushedCommits } from './scan-commits.ts';

const UNKNOWN =
  'a submodule at a commit that its repository does not have, or of a repository that cannot be read. Commits in a submodule are never pushed';
const UNLISTED = 'a nested git repository that is not in .gitmodules';

export async function scanSubmodules(worktree: Worktree, unpushed: UnpushedCommits, base: string): Promise<ScanHit[]> {
  const { git, clone } = worktree;
  const linksIn = (commit: string): Promise<Gitlink[]> => gitlinksIn(git, commit, clone.origin.url);
  const hits = new Map<string, ScanHit>();
  const add = (file: string, commit: string, problem: string): void => {
    if (!hits.has(file)) hits.set(file, { file, line: null, commit, problem, mayBeAllowed: true });
  };

  const changes = await unpushed.gitlinks();
  const published = changes.length > 0 ? (await Promise.all(unpushed.published.map(linksIn))).flat() : [];
  for (const { commit, path } of changes) {
    const link = (await linksIn(commit)).find((one) => one.path === path);
    if (!link || published.some((one) => one.commit === link.commit && one.address === link.address)) continue;
    if (!(await clone.mirrors.holding(link))) add(path, commit, link.address ? UNKNOWN : UNLISTED);
  }

  // Git leaves a submodule behind when an agent merges or switches by itself, and `git add --all` then commits that.
  const head = await worktree.head();
  const links = await linksIn(head);
  const expected = links.length > 0 ? await expectedCommits(worktree, base, linksIn) : new Map<string, string>();
  for (const link of links) {
    const newer = expected.get(link.path) ?? link.commit;
    const mirror = newer !== link.commit && (await clone.mirrors.holding({ ...link, commit: newer }));
    if (mirror && (await mirror.git.isAncestor(link.commit, newer))) {
      add(link.path, head, `a submodule that was moved back. To undo that, check out ${newer} in its folder`);
    }
  }
  return [...hits.values()];
}

/** Where each submodule would be without the unpushed commits: where the pushed branch moved it, or else the base. */
async function expectedCommits(
  { git, clone }: Worktree,
  base: string,
  linksIn: (commit: string) => Promise<Gitlink[]>,
): Promise<Map<string, string>> {
  const atMergeBase = async (one: string, other: string): Promise<Gitlink[]> => {
    const { ok, stdout } = await git.attempt(['merge-base', one, other]);
    return ok ? linksIn(stdout.trim()) : [];
  };
  const tip = (await clone.tip((await git.currentBranch()) ?? '')) ?? base;
  const atStart = await atMergeBase(base, tip);
  const moved = (await atMergeBase(tip, 'HEAD')).filter(
    ({ path, commit }) => tip !== base && !atStart.some((one) => one.path === path && one.commit === commit),
  );
  return new Map([...(await atMergeBase(base, 'HEAD')), ...moved].map(({ path, commit }) => [path, commit]));
}
