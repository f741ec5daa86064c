import type { Comment, SkippedComment, UnansweredComment } from '../domain/comment.ts';
import type { PostedMarker } from '../domain/marker.ts';
import type { ReviewThread } from '../domain/pull.ts';
import { limitBody, oldestFirst } from '../plan/comments.ts';
import { isPleasantry } from '../plan/pleasantries.ts';
import type { Connection } from './connection.ts';
import { readMarker } from './markers.ts';
import { type Author, whyNotSteer } from './steerers.ts';

/** A comment, a review or a label, before it is known to be ours or someone else's. */
export interface RawComment
  extends Pick<UnansweredComment, 'place' | 'url' | 'target' | 'thread' | 'createdAt' | 'body'> {
  /** GitHub's id, which is unique only within a place. */
  number: string;
  author: Author | null;
  /** The file and lines that a line comment is about. */
  context?: string;
  path?: string;
}

export interface Conversation {
  markers: PostedMarker[];
  /** However old. `plan` applies the cut-off. */
  unanswered: UnansweredComment[];
  skipped: SkippedComment[];
  /** Ours, and those of the people who may steer. */
  comments: Comment[];
  threads: ReviewThread[];
}

const idOf = ({ place, number }: RawComment): string => (place === 'conversation' ? number : `${place}-${number}`);

/** The reverse of `idOf`. */
export function splitId(id: string): { place: string; number: number } {
  const [number, place = 'conversation'] = id.split('-').reverse();
  return { place, number: Number(number) };
}

/** Sorts a pull request's comments into our markers, those that steer, and those that are skipped. */
export async function readConversation(github: Connection, all: RawComment[]): Promise<Conversation> {
  const markers: PostedMarker[] = [];
  const ours: Comment[] = [];
  const theirs: RawComment[] = [];
  const skipped = new Map<string, SkippedComment>();
  const refusals = new Map<string, string | null>();
  // The shell version's acks do not say which kind of comment they answer.
  const shellAcks = new Set<string>();

  for (const raw of all.filter(({ body }) => body.trim() !== '')) {
    const { createdAt } = raw;
    const id = idOf(raw);
    const author = raw.author?.login ?? 'ghost';
    const marked = author === github.repository.login ? readMarker(raw.body, github.tag) : null;
    if (marked?.by === 'another-instance') continue;
    if (marked) {
      ours.push({ id, createdAt, author: 'you', body: limitBody(marked.text).body, isOurs: true });
      if (marked.by === 'us') markers.push({ ...marked.marker, id, createdAt, text: marked.text });
      else for (const ack of marked.acks) shellAcks.add(ack);
      continue;
    }
    const who = JSON.stringify(raw.author);
    if (!refusals.has(who)) refusals.set(who, await whyNotSteer(github, raw.author));
    const why = refusals.get(who);
    if (why) skipped.set(who, { author, why });
    else theirs.push(raw);
  }

  const acks = new Set(markers.flatMap((marker) => ('acks' in marker ? marker.acks : [])));
  const isUnanswered = (raw: RawComment): boolean => !acks.has(idOf(raw)) && !shellAcks.has(raw.number);
  return {
    markers: markers.sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0) || oldestFirst(a, b)),
    unanswered: theirs.filter(isUnanswered).map(toComment).sort(oldestFirst),
    skipped: [...skipped.values()],
    comments: [...ours, ...theirs.map(toComment)].sort(oldestFirst),
    threads: threadsOf(all.filter((raw) => !ours.some(({ id }) => id === idOf(raw)))),
  };
}

/** Anyone's word keeps a thread open, whether or not they may steer. Thanks do not, nor does a bot, which replies to every answer. */
function threadsOf(theirs: RawComment[]): ReviewThread[] {
  const threads = new Map<string, ReviewThread>();
  for (const raw of theirs.toSorted(oldestFirst)) {
    const { thread: id, path = '', url, author } = raw;
    if (id === null) continue;
    const thread = threads.get(id) ?? { id, path, url: url ?? '', latest: [] };
    const isAside = author?.isBot || isPleasantry(raw.body);
    threads.set(id, { ...thread, latest: isAside ? [...thread.latest, idOf(raw)] : [idOf(raw)] });
  }
  return [...threads.values()];
}

export function toComment(raw: RawComment): UnansweredComment {
  const { place, url, target, thread, createdAt, context } = raw;
  const { body, cut } = limitBody(raw.body);
  const author = raw.author?.login ?? 'ghost';
  const text = context ? `${context}\n\n${body}` : body;
  return {
    id: idOf(raw),
    place,
    url,
    target,
    thread,
    createdAt,
    author,
    cut,
    body: text,
    ...(context && { ownWords: body }),
  };
}
