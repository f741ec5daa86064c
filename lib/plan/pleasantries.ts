// Which comments are answered by a reaction alone. In doubt a comment goes to the agent, which only costs a turn.

import type { UnansweredComment } from '../domain/comment.ts';
import type { Work } from '../domain/job.ts';
import type { Pull } from '../domain/pull.ts';
import type { Local } from '../domain/world.ts';
import type { Chore } from './actions.ts';
import { isOnTicket } from './comments.ts';
import { historyOf } from './history.ts';

const PHRASES = [
  'lgtm',
  '(?:this |it |all )?(?:looks|looking) (?:good|great|fine)(?: to me)?(?: now)?',
  'approved|approving|ship it|all good',
  '(?:many )?thanks?(?: you)?(?: a lot| so much| very much)?(?: for (?:this|that|the (?:quick )?fix|fixing (?:it|this)))?',
  'thx|ty|cheers',
  '(?:very )?(?:nice|great|good|excellent) (?:work|job|one)|well done|nice|great|perfect|awesome|excellent',
  '\\+1|:(?:\\+1|thumbsup|tada|rocket|shipit|pray|heart|white_check_mark):',
  '[👍🎉🚀🙏🙌👏👌✅💯❤]',
];
const PHRASE = new RegExp(`(?<![a-z])(?:${PHRASES.join('|')})(?![a-z])`, 'gu');
/** What may stand between the phrases. A question mark may not. */
const FILLER = /^(?:[\s.,!*_–—-]|\uFE0F|\p{Emoji_Modifier})*$/u;

/** "LGTM, thanks! 🎉" is one. "LGTM, but rename it" is not. */
export function isPleasantry(text: string): boolean {
  const words = text.toLowerCase().replace(/\s+/g, ' ');
  // A name is taken out first, so that "@nice" is no praise.
  const unnamed = words.replace(/@[\w-]+/g, ' ');
  const rest = unnamed.replace(PHRASE, '');
  return rest !== unnamed && FILLER.test(rest);
}

export function acknowledgedKey({ id }: UnansweredComment): string {
  return `acknowledge:${id}`;
}

export function acknowledgements(work: Work, pleasantries: UnansweredComment[]): Chore[] {
  return pleasantries.map((comment) => ({ ...work, kind: 'acknowledge', comment, once: acknowledgedKey(comment) }));
}

export function wasAcknowledged(comment: UnansweredComment, { done }: Local): boolean {
  return done.includes(acknowledgedKey(comment));
}

/** An approval that has no text. */
export function isWordless({ body }: UnansweredComment): boolean {
  return body === '';
}

export function needsOnlyReaction(comment: UnansweredComment, pull: Pull | null, local: Local): boolean {
  const { place, body, ownWords = body, cut, author, createdAt } = comment;
  // The trigger word asks for an answer.
  const callsUs = isOnTicket(comment) && comment.hasTrigger && !comment.isPanelReply;
  if (callsUs || cut || !isPleasantry(ownWords)) return false;
  if (!pull || wasAcknowledged(comment, local)) return true;
  const requestsChanges =
    place === 'review' && pull.changeRequests.some(({ by, at }) => by === author && at === createdAt);
  return !requestsChanges && !wasReplyAwaited(pull, createdAt);
}

/** It goes by the time of the comment, so that a "thanks" of yesterday does not answer today's question. */
function wasReplyAwaited({ state, markers, head }: Pull, at: number): boolean {
  const { halt, askedAboutEdit } = historyOf({ head, markers: markers.filter(({ createdAt }) => createdAt <= at) });
  return state === 'open' && (askedAboutEdit || (halt !== null && halt.kind !== 'finding'));
}
