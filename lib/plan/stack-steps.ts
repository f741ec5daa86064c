// What a layer does when the pull request below it changes, is merged, or is rejected.
import type { Pull } from '../domain/pull.ts';
import { paragraphs } from '../text/markdown.ts';
import type { Chore } from './actions.ts';
import type { Step } from './decision.ts';
import type { PullStatus } from './evidence.ts';
import { type Layer, QUESTION, questionId } from './stack.ts';
import { describeRejection, whyOutdated } from './stack-reasons.ts';
import { workOf } from './work-items.ts';

export const CLOSED_WITH_BASE = 'GitHub closed it when its base was deleted, so it is opened again';

/** Why not even a job that is under way may push to it. */
export function whyStopLayer({ layer }: PullStatus): string | null {
  return layer?.state === 'rejected' ? describeRejection(layer) : null;
}

/** It comes before the update, whose push then starts CI against the new base. */
export function retarget({ pull, layer }: PullStatus): Chore[] {
  const isDue = layer && layer.state !== 'rejected' && pull.base !== layer.base;
  return isDue ? [{ ...workOf(pull), kind: 'retarget', base: layer.base }] : [];
}

/** GitHub reopens nothing whose base is missing, so that branch is made again, and kept only if it is still needed. */
export function restore({ pull, layer }: PullStatus, pulls: Pull[]): Chore[] {
  const deleted = pulls.findLast(({ branch }) => branch === pull.base);
  if (!layer || !deleted) return [];
  const base = layer.state === 'rejected' ? pull.base : layer.base;
  return [{ ...workOf(pull), kind: 'restore', commit: deleted.head, base }];
}

/** Our question no longer holds it once the lower one is reopened, or the layer is pointed elsewhere. */
export function withdrawQuestion({ pull, layer, history: { halt } }: PullStatus): Step | null {
  if (!halt?.job?.startsWith(QUESTION) || layer?.state === 'rejected') return null;
  const reason = whyOutdated(layer) ?? 'the pull request below it is open again';
  return { stage: 'draft', reason, chores: [{ ...workOf(pull), kind: 'withdraw-question', reason }] };
}

export function askAboutRejection(pull: Pull, layer: Layer): Step {
  const { below, base } = layer;
  const reason = describeRejection(layer);
  const id = questionId(below);
  const question = paragraphs(
    `${reason.replace(/^the/, 'The')}. This builds on its changes, so I have stopped. You can:`,
    [
      below.state === 'closed' && `- reopen #${below.number}, and this continues as before`,
      `- ask here for a change, saying which of those changes to keep. This then targets \`${base}\`, and all of it is reviewed again`,
      '- close this too',
    ]
      .filter(Boolean)
      .join('\n'),
  );
  const wasAsked = pull.markers.some(({ job }) => job === id);
  return {
    stage: 'blocked',
    reason: `${reason}; to continue without it, ask for a change`,
    chores: wasAsked ? [] : [{ ...workOf(pull), kind: 'ask-about-rejection', id, question }],
  };
}
