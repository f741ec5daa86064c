// What a person's comment brings about. An agent reads the comment, but cannot give itself a person's consent.
import type { Comment, UnansweredComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import { canBeOverruled, type PullHistory } from './history.ts';

export const ANSWER_ACTIONS = ['none', 'change', 'ticket', 'both', 'retry', 'overrule'] as const;

/**
 * Matches a line that starts with these words, and asks no question. A quoted line starts with `>`, and the code above a
 * line comment with a space, `+` or `-`, so neither can match.
 */
const command = (words: string): RegExp => new RegExp(`^[\`*]*(?:${words})[\`*]*\\s*(?:[.!,:;][^?\\n]*)?$`, 'im');

const OVERRULE = command('(?:I )?overruled?(?: it| this| the review(?:er)?)?');
const TRY_AGAIN = command('(?:please )?try again');
const LEAVE_IT = command('(?:please )?leave it(?: as it is| as is)?|no');

export interface AnswerEffect {
  owes: boolean;
  needsTicket: boolean;
  /** The person's own words ask for the code to be different. */
  isCorrection: boolean;
  retries: boolean;
  /** `unclear` if the agent reads the comment as overruling the review, but the person did not say so on a line of its own. */
  overrules: 'yes' | 'no' | 'unclear';
  /** The person meant to overrule, and a failing check holds the draft all the same. */
  isHeldByCheck: boolean;
  leavesEdit: boolean;
}

export function effectOfAnswer(
  proposed: (typeof ANSWER_ACTIONS)[number],
  { place, body, createdAt }: UnansweredComment,
  { state, head }: Pull,
  history: PullHistory,
): AnswerEffect {
  const action = place === 'label' ? 'change' : proposed;
  const owes = (action === 'change' || action === 'both') && state === 'open';
  // A change that is asked for on a closed pull request becomes a ticket.
  const needsTicket = action === 'change' ? !owes : action === 'ticket' || action === 'both';
  const isOverruled = OVERRULE.test(body);
  const mayOverrule = state === 'open' && canBeOverruled(history, createdAt);
  const checkFails = history.proof?.head === head && history.proof.check.state === 'failed';
  return {
    owes,
    needsTicket,
    isCorrection: place !== 'label' && (action === 'change' || action === 'both'),
    retries: history.halt?.kind === 'disputed' && (action === 'retry' || TRY_AGAIN.test(body)),
    overrules: !mayOverrule ? 'no' : isOverruled ? 'yes' : action === 'overrule' ? 'unclear' : 'no',
    isHeldByCheck: state === 'open' && checkFails && (isOverruled || action === 'overrule'),
    leavesEdit: history.askedAboutEdit && !owes && LEAVE_IT.test(body),
  };
}

/** Any change to a pull request that was closed without merging means doing its work again. */
export function isRestart(action: (typeof ANSWER_ACTIONS)[number], { state }: Pick<Pull, 'state'>): boolean {
  return state === 'closed' && (action === 'change' || action === 'both');
}

/** The files that a person has allowed, each with a line such as "allow test/fixtures/key.pem". */
export function allowedFiles(comments: Comment[]): string[] {
  const lines = comments.flatMap(({ isOurs, body }) => (isOurs ? [] : body.split('\n')));
  return lines.flatMap((line) => /^(?:please )?allow\s+(.+?)\.?\s*$/i.exec(line.replace(/[`\\]/g, ''))?.[1] ?? []);
}
