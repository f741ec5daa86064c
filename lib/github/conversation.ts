import {
  type Comment,
  limitBody,
  oldestFirst,
  type SkippedComment,
  type UnansweredComment,
} from '../domain/comment.ts';
import type { PostedMarker } from '../domain/pull.ts';
import type { GitHub } from './github.ts';
import { readMarker } from './markers.ts';
import { type Author, whyNotSteer } from './steerers.ts';

/** Anything said on a pull request, before we know by whom. */
export interface Said extends Pick<UnansweredComment, 'place' | 'url' | 'target' | 'thread' | 'createdAt' | 'body'> {
  /** GitHub's id, which is unique only within a place. */
  number: string;
  author: Author | null;
  /** The file and lines that a line comment is about. */
  context?: string;
}

export interface Conversation {
  markers: PostedMarker[];
  /** Unanswered. */
  unanswered: UnansweredComment[];
  skipped: SkippedComment[];
  remarks: Comment[];
}

const idOf = ({ place, number }: Said): string => (place === 'conversation' ? number : `${place}-${number}`);

/** Sorts what was said into our marks, people's notes, and what steers nothing. */
export async function hear(github: GitHub, everything: Said[]): Promise<Conversation> {
  const marks: PostedMarker[] = [];
  const remarks: Comment[] = [];
  const theirs: Said[] = [];
  const skipped = new Map<string, SkippedComment>();
  const verdicts = new Map<string, string | null>();
  // The shell version's acks do not say which kind of comment they answer.
  const shellAcks = new Set<string>();

  for (const said of everything.filter(({ body }) => body.trim() !== '')) {
    const { createdAt } = said;
    const id = idOf(said);
    const author = said.author?.login ?? 'ghost';
    const marked = author === github.repository.login ? readMarker(said.body, github.tag) : null;
    if (marked?.by === 'another-instance') continue;
    if (marked) {
      remarks.push({ id, createdAt, author: 'you', body: limitBody(marked.text).body });
      if (marked.by === 'us') marks.push({ ...marked.facts, id, createdAt, text: marked.text });
      else for (const ack of marked.acks) shellAcks.add(ack);
      continue;
    }
    const who = JSON.stringify(said.author);
    if (!verdicts.has(who)) verdicts.set(who, await whyNotSteer(github, said.author));
    const why = verdicts.get(who);
    if (why) skipped.set(who, { author, why });
    else theirs.push(said);
  }

  const acks = new Set(marks.flatMap((mark) => mark.acks ?? []));
  const isOwed = (said: Said): boolean =>
    said.createdAt >= github.since() && !acks.has(idOf(said)) && !shellAcks.has(said.number);
  return {
    markers: marks.sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0) || oldestFirst(a, b)),
    unanswered: theirs.filter(isOwed).map(toNote).sort(oldestFirst),
    skipped: [...skipped.values()],
    remarks: [...remarks, ...theirs.map(toNote)].sort(oldestFirst),
  };
}

function toNote(said: Said): UnansweredComment {
  const { place, url, target, thread, createdAt, context } = said;
  const { body, cut } = limitBody(said.body);
  const author = said.author?.login ?? 'ghost';
  return {
    id: idOf(said),
    place,
    url,
    target,
    thread,
    createdAt,
    author,
    cut,
    body: context ? `${context}\n\n${body}` : body,
  };
}
