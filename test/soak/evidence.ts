import { execaSync } from 'execa';
import type { GitHubStandIn, HostedRepository, Pull } from '../../demo/github/index.ts';
import { referenceTo } from './people.ts';

export function reviewsOf(pull: Pull): { commit: string; hasFindings: boolean; index: number }[] {
  return pull.comments.flatMap(({ body }, index) => {
    const [, commit, verdict] = /\*\*Review of (\w+): (.*?)\.\*\*/.exec(body) ?? [];
    return commit ? [{ commit, hasFindings: verdict !== 'approved', index }] : [];
  });
}

/** What a person who read the pull request and its commits would miss. */
function lackingEvidence(site: HostedRepository, pull: Pull): string | null {
  const review = reviewsOf(pull).at(-1);
  if (!review) return 'no review';
  const rechecks = pull.comments
    .slice(review.index)
    .flatMap(({ body }) => /\*\*Re-check of (\w+): approved/.exec(body)?.[1] ?? []);
  const range = `${rechecks.at(-1) ?? review.commit}..${pull.head}`;
  // A clean merge needs no review, and the commits that it brings in had theirs on another pull request.
  const own = ['--first-parent', '--no-merges', range];
  const [unreviewed] = execaSync('git', ['-C', site.bareDir, 'log', '--format=%s', ...own]).stdout.split('\n');
  if (unreviewed) return `"${unreviewed}" was pushed after the review`;
  const isFixed = pull.comments.slice(review.index).some(({ body }) => body.includes('**Fix pass.**'));
  if (review.hasFindings && !isFixed) return 'no fix pass';
  return site.checks.findLast(({ sha }) => sha === pull.head)?.conclusion === 'success' ? null : 'CI was not green';
}

/** Judges each pull request at the very moment that it leaves draft. The list that it gives grows. */
export function watchPromotions(github: GitHubStandIn): string[] {
  const unproven: string[] = [];
  const watch = (pull: Pull): void => {
    let { isDraft } = pull;
    const set = (value: boolean): void => {
      isDraft = value;
      const lack = !isDraft && lackingEvidence(github.siteOf(pull), pull);
      if (lack) unproven.push(`${referenceTo({ github }, pull)}: ${lack}`);
    };
    set(isDraft);
    Object.defineProperty(pull, 'isDraft', { get: () => isDraft, set });
  };
  for (const { pulls } of github.sites) {
    pulls.push = (...added) => {
      const length = Array.prototype.push.apply(pulls, added);
      added.forEach(watch);
      return length;
    };
  }
  return unproven;
}
