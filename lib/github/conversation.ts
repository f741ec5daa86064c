import type { BotFinding, Comment, SkippedComment, UnansweredComment } from '../domain/comment.ts';
import type { Marker, PostedMarker } from '../domain/marker.ts';
import type { ReviewThread } from '../domain/pull.ts';
import { findingIn } from '../plan/bot-comments.ts';
import { limitBody, oldestFirst } from '../plan/comments.ts';
import { isPleasantry } from '../plan/pleasantries.ts';
import { type Post, withReferred } from '../plan/references.ts';
import type { Connection } from './connection.ts';
import { isOurAccount } from './logins.ts';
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
  line?: number;
  editedAt: number | null;
  /** The id of the review that it is, or that it belongs to. */
  review?: string;
}

export interface Conversation {
  markers: PostedMarker[];
  /** However old. `plan` applies the cut-off. */
  unanswered: UnansweredComment[];
  skipped: SkippedComment[];
  /** Ours, and those of the people who may steer. */
  comments: Comment[];
  threads: ReviewThread[];
  botFindings: BotFinding[];
}

/** Our comments that only say what was done. "The comment above" is never one of these. */
function isStatus(marker: Marker): boolean {
  if (marker.kind === 'review' || marker.kind === 'recheck') return marker.findings === 0;
  return /^(?:work|fix|advice|advice-reply|repair|check|screenshot|ready|draft|resolved)$/.test(marker.kind);
}

const idOf = ({ place, number }: RawComment): string => (place === 'conversation' ? number : `${place}-${number}`);

/** The reverse of `idOf`. */
export function splitId(id: string): { place: string; number: number } {
  const [number, place = 'conversation'] = id.split('-').reverse();
  return { place, number: Number(number) };
}

/** Sorts a pull request's comments into our markers, those that steer, bots' findings, and those that are skipped. */
export async function readConversation(github: Connection, all: RawComment[]): Promise<Conversation> {
  const markers: PostedMarker[] = [];
  const ours: Comment[] = [];
  const theirs = new Map<RawComment, Post>();
  const posts: Post[] = [];
  const others: Other[] = [];
  const refusals = new Map<string, string | null>();
  // The shell version's acks do not say which kind of comment they answer.
  const shellAcks = new Set<string>();

  for (const raw of all.filter(({ body }) => body.trim() !== '')) {
    const { createdAt } = raw;
    const id = idOf(raw);
    const marked = isOurAccount(github.repository, raw.author) ? readMarker(raw.body, github.tag) : null;
    if (marked?.by === 'another-instance') continue;
    if (marked) {
      posts.push(toPost(raw, marked.by === 'us' && isStatus(marked.marker) ? 'status' : 'us'));
      ours.push({ id, createdAt, author: 'you', body: limitBody(marked.text).body, isOurs: true });
      if (marked.by === 'us') markers.push({ ...marked.marker, id, createdAt, text: marked.text });
      else for (const ack of marked.acks) shellAcks.add(ack);
      continue;
    }
    const who = JSON.stringify(raw.author);
    if (!refusals.has(who)) refusals.set(who, await whyNotSteer(github, raw.author));
    const why = refusals.get(who);
    const post = toPost(raw, why ? 'skipped' : 'steerer');
    posts.push(post);
    if (why) others.push({ raw, post, why });
    else theirs.set(raw, post);
  }

  const acks = new Set(markers.flatMap((marker) => ('acks' in marker ? marker.acks : [])));
  const isUnanswered = ({ id }: Comment): boolean => !acks.has(id) && !shellAcks.has(id.replace(/^.*-/, ''));
  const steering = [...theirs].map(([raw, post]) => withReferred(toComment(raw), post, posts));
  const { findings, skipped } = sortOthers(github, others, posts);
  // One that a person has asked us to address is that person's request, and is answered as such.
  const referred = new Set(steering.flatMap((comment) => comment.referred ?? []).map(({ id }) => id));
  return {
    markers: markers.sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0) || oldestFirst(a, b)),
    unanswered: steering.filter(isUnanswered).sort(oldestFirst),
    skipped,
    botFindings: findings.filter(({ id }) => !acks.has(id) && !referred.has(id)).sort(oldestFirst),
    comments: [...ours, ...steering].sort(oldestFirst),
    threads: threadsOf(all.filter((raw) => !ours.some(({ id }) => id === idOf(raw)))),
  };
}

/** A comment by someone who may not steer, and why they may not. */
interface Other {
  raw: RawComment;
  post: Post;
  why: string;
}

/**
 * A bot is known by the type of its account. Its name says nothing: Copilot's has no `[bot]`. Our own App, which a
 * workflow may post as too, reviews nothing, and nor does an orchestrator under another login.
 */
function isByReviewBot({ repository, tag }: Connection, { author, body }: RawComment): boolean {
  return Boolean(author?.isBot) && !isOurAccount(repository, author) && !readMarker(body, tag);
}

function sortOthers(
  github: Connection,
  others: Other[],
  posts: Post[],
): { findings: BotFinding[]; skipped: SkippedComment[] } {
  const findings: BotFinding[] = [];
  const skipped = new Map<string, SkippedComment>();
  for (const { raw, post, why } of others) {
    const { place, thread, context, path, line } = raw;
    const { id, author, createdAt, url } = post;
    const text = isByReviewBot(github, raw) ? findingIn(post, posts) : null;
    const where = path ? `${path}${line ? `:${line}` : ''}` : '';
    if (text) findings.push({ id, author, createdAt, place, thread, url, where, context, text });
    else skipped.set(JSON.stringify(raw.author), { author, why });
  }
  return { findings, skipped: [...skipped.values()] };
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

function toPost(raw: RawComment, from: Post['from']): Post {
  const { place, url, createdAt, editedAt, review, thread, number, context } = raw;
  const replyTo = thread && thread !== number ? idOf({ ...raw, number: thread }) : null;
  const author = raw.author?.login ?? 'ghost';
  return { id: idOf(raw), author, body: raw.body, context, url, createdAt, editedAt, from, place, replyTo, review };
}
