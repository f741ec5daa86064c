// What `doctor` says about the parts of the base that are stored elsewhere: submodules, git dependencies and LFS.
import { messageOf } from '../domain/errors.ts';
import { type CheckResult, lines } from '../machine/terminal.ts';
import type { Clone } from '../workspace/clone.ts';
import { hasGitLfs } from '../workspace/git.ts';
import type { Need } from '../workspace/mirrors.ts';

const KINDS: Record<Need['kind'], { check: string; consequence: string }> = {
  submodule: { check: 'Submodules', consequence: 'so their folders stay empty' },
  dependency: { check: 'Git dependencies', consequence: 'so a set-up that needs them fails' },
};

/** Says nothing about what the base does not use. */
export async function checkGitContent(clone: Clone): Promise<CheckResult[]> {
  try {
    const base = await clone.fetch();
    const needs = await clone.mirrors.update(base);
    return [...describe(needs, 'submodule'), ...describe(needs, 'dependency'), ...(await checkLfs(clone, base))];
  } catch (error) {
    const text = `submodules, git dependencies and LFS were not tried. ${messageOf(error)}`;
    return [{ check: 'Repository', verdict: 'warning', text }];
  }
}

function describe(all: Need[], kind: Need['kind']): CheckResult[] {
  const { check, consequence } = KINDS[kind];
  const needs = all.filter((need) => need.kind === kind);
  const failed = needs.filter(({ problem }) => problem);
  if (needs.length === 0) return [];
  if (failed.length === 0)
    return [{ check, verdict: 'ok', text: `fetched ${needs.map(({ name }) => name).join(', ')}` }];
  const text = lines(
    `these cannot be fetched, ${consequence}. GITHUB_TOKEN, or the App, must be able to read each one on GitHub, and one elsewhere must be public`,
    ...failed.map(({ name, problem }) => `    | ${name}: ${problem}`),
  );
  return [{ check, verdict: 'warning', text }];
}

async function checkLfs({ lfs, origin }: Clone, base: string): Promise<CheckResult[]> {
  const result = (verdict: CheckResult['verdict'], text: string): CheckResult[] => [
    { check: 'Git LFS', verdict, text },
  ];
  if (!(await lfs.isUsedBy(base))) return [];
  if (!hasGitLfs()) {
    return result(
      'warning',
      `${origin.base} keeps files in LFS, and git-lfs is not on PATH, so agents see only pointers and cannot change those files. Install it, for example with \`sudo apt-get install git-lfs\` or \`brew install git-lfs\``,
    );
  }
  const otherServer = await lfs.otherServerOf(base);
  if (otherServer) {
    return result(
      'warning',
      ".lfsconfig names a server other than GitHub's, which is never used, so agents see only pointers and cannot change those files",
    );
  }
  return lfs.download(base).then(
    () => result('ok', `the files of ${origin.base} are downloaded`),
    (error) => result('warning', `some files cannot be downloaded, so agents see their pointers. ${messageOf(error)}`),
  );
}
