// Drafts written with the public markers alone, so that they are what any release may find on GitHub.
import type { Night } from '../../support/night.ts';

export const DAY_MS = 86_400_000;

/** A ticket that was claimed at `claimedAt`, and its draft, which is written and reviewed. */
export function reviewedDraft({ github, owner, ticket }: Night, { findings = 0, claimedAt = Date.now() - 1 } = {}) {
  const issue = ticket('Write a note', { state: 'In Progress', createdAt: claimedAt });
  const origin = `ticket:${issue.id} label:${issue.identifier} assignee:${owner.linear.id} since:${claimedAt}`;
  const pull = github.openPull(owner.github, {
    branch: issue.branchName,
    title: `${issue.identifier}: ${issue.title}`,
    body: `🌙 opened by linear-orchestrator for ${issue.identifier} <!-- 🌙 ${origin} -->`,
    draft: true,
  });
  for (const [index, facts] of ['kind:work', `kind:review findings:${findings}`].entries()) {
    const seq = index + 1;
    github.comment(pull, owner.github, `<!-- 🌙 ${facts} head:${pull.head} job:seed-${seq} seq:${seq} -->\nSeeded.`);
  }
  return { issue, pull };
}
