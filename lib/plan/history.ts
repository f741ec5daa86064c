import type { PostedMarker, Pull, RepairCause } from '../domain/pull.ts';
import type { View } from '../domain/view.ts';

/** What our comments on a pull request add up to. It needs no store, so losing the store repeats nothing. */
export interface PullHistory {
  /** A first version was pushed. */
  worked: boolean;
  /** Answers that promised a change which has not been pushed. */
  owed: PostedMarker[];
  /** Why nothing happens until a person speaks. */
  halt: PostedMarker | null;
  review: PostedMarker | null;
  /** The reviewed commit, or the last of our own fixes and repairs on top of it. */
  covered: string | null;
  fixed: boolean;
  visible: boolean;
  views: View[];
  /** The last attempt at pictures, if it still applies. */
  screenshots: PostedMarker | null;
  repairs: Record<RepairCause, number>;
  /** The last time we turned it back into a draft. */
  redraft: PostedMarker | null;
  /** Flips beyond this many were a person's, and they have not commented since. */
  knownToggles: number;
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
};

export function historyOf(pull: Pick<Pull, 'markers'>): PullHistory {
  const history = { ...EMPTY };
  for (const mark of pull.markers) Object.assign(history, looks(history, mark), effect(history, mark));
  return history;
}

function looks(history: PullHistory, mark: PostedMarker): Partial<PullHistory> {
  return {
    visible: history.visible || mark.visible === true,
    views: mark.views?.length ? mark.views : history.views,
    screenshots: mark.reshoot ? null : history.screenshots,
  };
}

function effect(history: PullHistory, mark: PostedMarker): Partial<PullHistory> {
  const covered = mark.from && mark.from === history.covered ? (mark.head ?? null) : history.covered;
  switch (mark.kind) {
    case 'work':
      return { worked: true, owed: [], review: null, covered: null, fixed: false, repairs: NO_REPAIRS };
    case 'finding':
      return { halt: mark, owed: [] };
    case 'review':
      return { review: mark, covered: mark.head ?? null, fixed: mark.findings === 0 };
    case 'fix':
      return { covered, fixed: true };
    case 'repair': {
      const cause = mark.cause as RepairCause;
      return { covered, repairs: { ...history.repairs, [cause]: history.repairs[cause] + 1 } };
    }
    case 'screenshot':
      return { screenshots: mark };
    case 'blocked':
    case 'parked':
      return { halt: mark };
    case 'answer':
    case 'resumed':
      return {
        // A finding is a finished product: talking about it does not start the ticket over.
        halt: history.halt?.kind === 'finding' && !mark.owes ? history.halt : null,
        owed: mark.owes ? [...history.owed, mark] : history.owed,
        repairs: NO_REPAIRS,
        knownToggles: Math.max(history.knownToggles, mark.draftToggles ?? 0),
      };
    // These two are posted before the flip that they announce. Red CI keeps its count through a promotion, or CI
    // that runs only on ready pull requests could send one back and forth all night.
    case 'ready':
      return { knownToggles: (mark.draftToggles ?? 0) + 1, repairs: { ...NO_REPAIRS, ci: history.repairs.ci } };
    case 'draft':
      return { knownToggles: (mark.draftToggles ?? 0) + 1, redraft: mark };
  }
}
