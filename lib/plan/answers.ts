// What a person's comment brings about. An agent reads the comment, but cannot give itself a person's consent.
import type { Comment, UnansweredComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import { canBeOverruled, type PullHistory } from './history.ts';
import { splitInto, verdictOn } from './splits.ts';

export const ANSWER_ACTIONS = ['none', 'change', 'ticket', 'both', 'retry', 'overrule'] as const;
/** Offered only while a proposed split can be decided on. */
export const SPLIT_ACTIONS = ['split', 'whole'] as const;

type AnswerAction = (typeof ANSWER_ACTIONS)[number] | (typeof SPLIT_ACTIONS)[number];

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
  split: ReturnType<typeof verdictOn>;
}

export function effectOfAnswer(
  proposed: AnswerAction,
  comment: UnansweredComment,
  { state, head }: Pull,
  history: PullHistory,
): AnswerEffect {
  const { place, body, createdAt } = comment;
  const split = verdictOn(history.split, comment, proposed);
  // A plain yes or no asks for nothing else, whatever the agent made of it.
  const action = place === 'label' ? 'change' : split ? 'none' : proposed;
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
    split,
  };
}

/** Any change to a pull request that was closed without merging means doing its work again, unless sub-issues do that. */
export function isRestart(action: AnswerAction, pull: Pick<Pull, 'state' | 'markers'>): boolean {
  return pull.state === 'closed' && !splitInto(pull) && (action === 'change' || action === 'both');
}

/** The files that a person has allowed, each with a line such as "allow test/fixtures/key.pem". */
export function allowedFiles(comments: Comment[]): string[] {
  const lines = comments.flatMap(({ isOurs, body }) => (isOurs ? [] : body.split('\n')));
  return lines.flatMap((line) => /^(?:please )?allow\s+(.+?)\.?\s*$/i.exec(line.replace(/[`\\]/g, ''))?.[1] ?? []);
}
