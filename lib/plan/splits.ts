// An author may propose to split a ticket. A person decides, and a chore files the parts.
import type { UnansweredComment } from '../domain/comment.ts';
import type { PostedMarker, Reply, SplitVerdict } from '../domain/marker.ts';
import type { Pull } from '../domain/pull.ts';
import type { Part, TicketDetails } from '../domain/ticket.ts';

export const MAX_PARTS = 6;
/** A ticket can be split, and so can its sub-issues, but not theirs. */
const MAX_ANCESTORS = 1;

/** The latest proposal on a pull request, and what has become of it. */
export interface Split {
  proposal: PostedMarker;
  parts: Part[];
  state: 'proposed' | SplitVerdict | 'filed';
}

/** What one of our comments does to the split. */
export function splitAfter(split: Split | null, marker: PostedMarker): Split | null {
  const { parts, filedAs } = marker.details ?? {};
  if (marker.kind === 'blocked' && parts) return { proposal: marker, parts, state: 'proposed' };
  if (marker.kind === 'closed' && filedAs) return split && { ...split, state: 'filed' };
  return marker.kind === 'answer' || marker.kind === 'resumed' ? splitAfterAnswer(split, marker) : split;
}

export function splitAfterAnswer(split: Split | null, answer: Omit<Reply, 'draftToggles'>): Split | null {
  if (!isPending(split)) return split;
  if (answer.split) return { ...split, state: answer.split };
  // The author gets another turn, and may propose again. A `retry` after the agreement is meant for the filing.
  return answer.owes || (answer.retries && split.state === 'proposed') ? null : split;
}

/** Until the parts are filed, a person can still decide otherwise. */
export function isPending(split: Split | null): split is Split & { state: 'proposed' | 'agreed' } {
  return split?.state === 'proposed' || split?.state === 'agreed';
}

/** What an author may do about a ticket that is too large. Each is the name of a prompt. Null once there is code. */
export function optionsIfTooLarge(
  ticket: TicketDetails | null,
  { size }: Pick<Pull, 'size'>,
  { worked, split }: { worked: boolean; split: Split | null },
): 'split' | 'split-task' | 'split-declined' | 'split-too-deep' | null {
  if (!ticket || worked || size.files > 0) return null;
  if (ticket.source === 'task') return 'split-task';
  if (split?.state === 'declined') return 'split-declined';
  return (ticket.ancestors ?? 0) > MAX_ANCESTORS ? 'split-too-deep' : 'split';
}

/** Matches a text that consists of these phrases, and perhaps "please" or "thanks". "Yes, but…" and "yes?" do not. */
function only(phrases: string): RegExp {
  const gap = '[\\s.,!*_`–—\\-\\uFE0F\\p{Emoji_Modifier}]';
  const polite = 'please|thanks|thank you';
  return new RegExp(
    `^${gap}*(?:(?:${polite})${gap}+)?(?:${phrases})(?:${gap}+(?:${phrases}|${polite}))*${gap}*$`,
    'iu',
  );
}

const YES = only(
  'yes|yep|sure|agreed|i agree|go ahead|split(?: it)?(?: up)?|lgtm|(?:looks|sounds) good(?: to me)?|\\+1|:\\+1:|👍',
);
const NO = only("no|nope|(?:don['’]t|do not) split(?: it)?|(?:do|keep) it as one|:-1:|👎");

/**
 * What a comment decides. Only the person's own words file tickets: it is `unclear` if the agent alone reads it as a yes.
 * A no asks for nothing that the ticket did not, so there the agent's reading will do.
 */
export function verdictOn(
  split: Split | null,
  { body, ownWords = body, place, createdAt }: UnansweredComment,
  action: string,
): SplitVerdict | 'unclear' | null {
  if (!isPending(split) || place === 'label') return null;
  const words = ownWords.replace(/^>.*$/gm, '').replace(/@[\w-]+/g, '');
  // An earlier "yes" was about something else.
  const isReply = createdAt >= split.proposal.createdAt;
  if (isReply && YES.test(words)) return 'agreed';
  if ((isReply && NO.test(words)) || action === 'whole') return 'declined';
  return action === 'split' && split.state === 'proposed' ? 'unclear' : null;
}

/** Null unless the parts were filed. It does not go by `Split`, as a probe drops a closed pull request's proposal. */
export function splitInto({ markers }: Pick<Pull, 'markers'>): string | null {
  const filedAs = markers.find(({ details }) => details?.filedAs)?.details?.filedAs;
  return filedAs ? `the ticket was split into ${filedAs.join(', ')}` : null;
}
