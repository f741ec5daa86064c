import type { Comment } from '../domain/comment.ts';
import type { Details, PostedMarker, Push, RepairCause, VisibleChange } from '../domain/marker.ts';
import type { Pull } from '../domain/pull.ts';
import type { View } from '../domain/view.ts';

/** What our comments on a pull request add up to. It needs no store, so losing the store repeats nothing. */
export interface PullHistory {
  /** A first version was pushed. */
  worked: boolean;
  /** Answers that promised a change which has not been pushed. */
  owed: PostedMarker[];
  /** Why nothing happens until a person comments. */
  halt: PostedMarker | null;
  review: PostedMarker<'review'> | null;
  /** The reviewed commit, or the last of our own fixes and repairs on top of it. */
  covered: string | null;
  fixed: boolean;
  visible: boolean;
  views: View[];
  /** The last attempt at screenshots, if it still applies. */
  screenshots: PostedMarker<'screenshot'> | null;
  repairs: Record<RepairCause, number>;
  /** The last time we turned it back into a draft. */
  redraft: PostedMarker | null;
  /** Any further draft toggle was made by a person, and nobody has been answered since. */
  knownToggles: number;
  /** The latest of each that still applies. */
  details: Details;
}

const NO_REPAIRS: PullHistory['repairs'] = { conflict: 0, ci: 0, screenshot: 0 };

const EMPTY: PullHistory = {
  worked: false,
  owed: [],
  halt: null,
  review: null,
  covered: null,
  fixed: false,
  visible: false,
  views: [],
  screenshots: null,
  repairs: NO_REPAIRS,
  redraft: null,
  knownToggles: 0,
  details: {},
};

export function historyOf(pull: Pick<Pull, 'markers'>): PullHistory {
  const history = { ...EMPTY };
  for (const marker of pull.markers) {
    Object.assign(history, effect(history, marker));
    if (marker.details) history.details = { ...history.details, ...marker.details };
  }
  return history;
}

/** A person moved it into or out of draft, and nobody has been answered since. */
export function wasToggledByPerson(pull: Pull, { knownToggles }: PullHistory): boolean {
  return pull.draftToggles > knownToggles;
}

export function waitsForComment(pull: Pull, history: PullHistory): boolean {
  return history.halt !== null || wasToggledByPerson(pull, history);
}

function effect(history: PullHistory, marker: PostedMarker): Partial<PullHistory> {
  const details = { ...history.details, findings: [], left: [] };
  switch (marker.kind) {
    case 'work': {
      const unreviewed = { review: null, covered: null, fixed: false, details };
      return { worked: true, owed: [], repairs: NO_REPAIRS, ...unreviewed, ...visibility(history, marker) };
    }
    case 'finding':
      return { halt: marker, owed: [] };
    case 'review': {
      const fixed = marker.findings === 0;
      return { review: marker, covered: marker.head, fixed, details, ...visibility(history, marker) };
    }
    case 'fix':
      return { covered: coveredAfter(history, marker), fixed: true, ...visibility(history, marker) };
    case 'repair': {
      const repairs = { ...history.repairs, [marker.cause]: history.repairs[marker.cause] + 1 };
      return { covered: coveredAfter(history, marker), repairs, ...visibility(history, marker) };
    }
    case 'screenshot':
      return { screenshots: marker };
    case 'blocked':
    case 'parked':
      return { halt: marker };
    case 'answer':
    case 'resumed':
      return {
        // A finding is a finished product: talking about it does not start the ticket over.
        halt: history.halt?.kind === 'finding' && !marker.owes ? history.halt : null,
        owed: marker.owes ? [...history.owed, marker] : history.owed,
        repairs: NO_REPAIRS,
        knownToggles: Math.max(history.knownToggles, marker.draftToggles),
      };
    // These two are posted before the toggle that they announce, hence the + 1. The count of CI repairs survives a
    // promotion. Otherwise CI that runs only on ready pull requests could send one back and forth all night.
    case 'ready':
      return { knownToggles: marker.draftToggles + 1, repairs: { ...NO_REPAIRS, ci: history.repairs.ci } };
    case 'draft':
      return { knownToggles: marker.draftToggles + 1, redraft: marker };
  }
}

function visibility(history: PullHistory, { visible, views, reshoot }: VisibleChange): Partial<PullHistory> {
  return {
    visible: history.visible || visible === true,
    views: views?.length ? views : history.views,
    screenshots: reshoot ? null : history.screenshots,
  };
}

function coveredAfter({ covered }: PullHistory, { from, head }: Push): string | null {
  return from && from === covered ? head : covered;
}

/**
 * Whether an agent's fix or repair may also hold a rework. A person's comment reaches an agent while it works, and
 * only the agent knows what it made of it. So the review covers no push that a comment could have steered.
 */
export function mayBeSteered({ review }: PullHistory, comments: Comment[], unanswered: Comment[]): boolean {
  const reviewedAt = review?.createdAt ?? 0;
  return unanswered.length > 0 || comments.some(({ isOurs, createdAt }) => !isOurs && createdAt > reviewedAt);
}
