// Puts a pull request of ours straight into the state that a test needs, without paying for an author and a review.
import type { Pull } from '../../demo/github/index.ts';
import type { Stage } from '../../demo/stage.ts';
import type { Marker } from '../../lib/domain/marker.ts';
import { newBody, renderSuggestions, withSection } from '../../lib/github/body.ts';
import { renderMarker, renderOpening } from '../../lib/github/markers.ts';

/** `opened` is a draft that waits for its author, `written` for its review, and `reviewed` for its promotion. */
const LIFE = ['opened', 'written', 'reviewed', 'ready'] as const;

interface Seed {
  state?: (typeof LIFE)[number];
  /** The numbered items of its body. */
  suggestions?: string[];
  /** Its one commit changes no file. */
  isEmpty?: boolean;
  /** What its one commit writes, in place of `file`. */
  files?: Record<string, string>;
}

/** A claimed ticket and its pull request, whose one commit adds `file`. It has no worktree and no session yet. */
export function seedPull(
  stage: Stage,
  title: string,
  { state = 'ready', suggestions = [], isEmpty, files }: Seed = {},
) {
  const { github, linear, team, owner, teammate } = stage;
  const column = state === 'ready' ? 'In Review' : 'In Progress';
  const issue = linear.addIssue({ team, title, state: column, assignee: owner.linear, creator: teammate.linear });
  const origin = { key: issue.id, label: issue.identifier, assignee: owner.linear.id, since: Date.now() - 1 };
  const body = newBody(renderOpening(origin, null, undefined), title);
  if (isEmpty || files)
    github.commit({ branch: issue.branchName, files: files ?? {}, message: 'Start', user: owner.github });
  const pull = github.openPull(owner.github, {
    branch: issue.branchName,
    title: `${issue.identifier}: ${title}`,
    body: withSection(body, 'suggestions', renderSuggestions('Out of scope', suggestions, 'ticket')),
    draft: true,
  });

  const { head } = pull;
  const history: Marker[] = [
    { kind: 'work', head },
    { kind: 'review', head, findings: 0 },
    { kind: 'ready', head, draftToggles: 0 },
  ];
  for (const marker of history.slice(0, LIFE.indexOf(state))) seedMark(stage, pull, marker);
  if (state === 'ready') github.setDraft(pull, owner.github, false);
  return { issue, pull, file: `changes/${pull.branch}.txt` };
}

/** One more of our comments, such as `{ kind: 'blocked' }`. */
export function seedMark({ github, owner }: Stage, pull: Pull, marker: Marker, text = 'Seeded.') {
  const seq = pull.comments.length + 1;
  return github
    .siteOf(pull)
    .comment(pull, owner.github, `${renderMarker({ job: `seed-${seq}`, seq, ...marker }, undefined)}\n${text}`);
}
