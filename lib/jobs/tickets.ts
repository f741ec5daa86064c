// A ticket is a Linear issue or a task that was typed in. Jobs and chores treat the two alike, through these.

import type { UnansweredComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import type { TicketDetails } from '../domain/ticket.ts';
import { isUnlinkedKey } from '../plan/queue.ts';
import { fileTask, isTaskKey, markTaken, sayInChat, taskBrief } from '../store/tasks.ts';
import { paragraphs } from '../text/markdown.ts';
import { readBrief } from '../trackers/linear/brief.ts';
import { answerOnTicket, claimTicket, fileTicket, linkPull, sayOnTicket } from '../trackers/linear/writes.ts';
import type { Services } from './services.ts';

export function isLinearKey(key: string): boolean {
  return !isTaskKey(key) && !isUnlinkedKey(key);
}

export async function readTicket({ linear, store }: Services, key: string): Promise<TicketDetails | null> {
  return linear && isLinearKey(key) ? readBrief(linear, key) : taskBrief(store, key);
}

/** Gives the time of the claim, which is the same however often it is repeated. */
export async function claim({ linear }: Services, ticket: TicketDetails): Promise<number> {
  return linear && ticket.source === 'linear' ? claimTicket(linear, ticket.key, null) : ticket.createdAt;
}

/** Ends the claim, if it has not ended yet, and leaves the pull request's link in its place. */
export async function link({ linear, store }: Services, ticket: TicketDetails, pull: Pull): Promise<void> {
  if (linear && ticket.claimed) await linkPull(linear, ticket.key, pull);
  if (ticket.source !== 'task') return;
  sayInChat(store, ticket.key, `link:${pull.url}`, `I have opened ${pull.url} for this.`);
  markTaken(store, ticket.key);
}

/** Once for each `occasion`. */
export async function say({ linear, store }: Services, key: string, occasion: string, text: string): Promise<void> {
  if (linear && isLinearKey(key)) await sayOnTicket(linear, key, occasion, text);
  if (isTaskKey(key)) sayInChat(store, key, `${key}:${occasion}`, text);
}

/** Once for each note. */
export async function answer(
  { linear, store }: Services,
  key: string,
  note: UnansweredComment,
  text: string,
): Promise<void> {
  if (note.place === 'chat') sayInChat(store, key, note.id, text);
  else if (linear) await answerOnTicket(linear, key, note, text);
}

/** Files a ticket where the loop will take it, once for each `occasion`. */
export async function file(
  { linear, store }: Services,
  occasion: string,
  title: string,
  description: string,
): Promise<{ label: string; url: string | null }> {
  if (linear) return fileTicket(linear, occasion, title, description);
  return { label: fileTask(store, occasion, paragraphs(title, description)), url: null };
}
