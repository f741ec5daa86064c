// What a person's comment brings about. An agent reads the comment, but cannot give itself a person's consent.
import type { Comment, UnansweredComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import { canBeOverruled, type PullHistory } from './history.ts';

export const ANSWER_ACTIONS = ['none', 'change', 'ticket', 'both', 'retry', 'overrule'] as const;

export interface AnswerEffect {
  owes: boolean;
  needsTicket: boolean;
  retries: boolean;
  /** `unclear` if the agent reads the comment as overruling the review, but the person did not use the word. */
  overrules: 'yes' | 'no' | 'unclear';
}

export function effectOfAnswer(
  proposed: (typeof ANSWER_ACTIONS)[number],
  { place, body, createdAt }: UnansweredComment,
  { state }: Pull,
  history: PullHistory,
): AnswerEffect {
  const action = place === 'label' ? 'change' : proposed;
  const owes = (action === 'change' || action === 'both') && state === 'open';
  // A change that is asked for on a closed pull request becomes a ticket.
  const needsTicket = action === 'change' ? !owes : action === 'ticket' || action === 'both';
  const own = ownWords(body);
  const retries = history.halt?.kind === 'disputed' && (action === 'retry' || /^\W*try again\b/i.test(own));
  const isSaid = /^\W*overruled?\W*$/i.test(own) || (action === 'overrule' && /\b(overrul|waiv)/i.test(own));
  const overrules = isSaid ? 'yes' : action === 'overrule' ? 'unclear' : 'no';
  return {
    owes,
    needsTicket,
    retries,
    overrules: state === 'open' && canBeOverruled(history, createdAt) ? overrules : 'no',
  };
}

/** The files that a person has allowed, each with a line such as "allow test/fixtures/key.pem". */
export function allowedFiles(comments: Comment[]): string[] {
  const lines = comments.flatMap(({ isOurs, body }) => (isOurs ? [] : ownWords(body).split('\n')));
  return lines.flatMap((line) => /^\W*(?:please )?allow\s+(.+?)\.?\s*$/i.exec(line.replace(/[`\\]/g, ''))?.[1] ?? []);
}

/** Without the lines that it quotes. */
export function ownWords(body: string): string {
  return body.replace(/^>.*$/gm, '').trim();
}
