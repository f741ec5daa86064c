// "Address the comment above": the one way in which a skipped comment reaches an agent.
import type { Comment, ReferredComment } from '../domain/comment.ts';
import { head, sliced } from '../text/format.ts';
import { paragraphs, withoutHidden } from '../text/markdown.ts';
import { COMMENT_READ_LIMIT, oldestFirst } from './comments.ts';
import { isPleasantry } from './pleasantries.ts';

/** A comment as it stands on the page, whoever wrote it. */
export interface Post {
  id: string;
  author: string;
  body: string;
  /** The code that a line comment is about. */
  context?: string;
  url: string | null;
  createdAt: number;
  editedAt: number | null;
  /** `status` is one of ours that says nothing which could be addressed, such as "Ready for review". */
  from: 'steerer' | 'skipped' | 'us' | 'status';
  /** Posts of one place are listed in the order written. */
  place: string;
  /** For a reply, the id of the post that opens its thread. */
  replyTo: string | null;
  /** The review that it was submitted with. */
  review?: string;
}

/** They share twice the length of one comment. */
const MAX_REFERRED = 20;

const ACT = 'address|fix|handle|apply|answer|implement|resolve|act on|deal with|take care of|look (?:at|into)';
const ASK = `\\b(?:${ACT}|do|see|read|check|consider|follow|(?:respond|reply) to)\\s+(?:(?:all|of|the|this|that|these|those)\\s+)*`;
const NOUN = '(?:review )?(?:comment|finding|suggestion|review|feedback|point|question)(?<plural>s)?\\b';
const NAME = '@?(?<name>[\\p{L}\\d_-]+)(?:\\[bot\\])?';

const BY_NAME = [`${NAME}['’]s (?:last |latest )?${NOUN}`, `${NOUN} (?:above )?(?:from|by) ${NAME}`];
/** In "the comment above the loop", the comment is in the code. */
const ABOVE = [
  `(?:\\S+['’]s )?${NOUN} (?:just |right )?above(?! (?:the|this|that|line|each)\\b| \`)`,
  `(?:above|previous|last) ${NOUN}`,
  '(?<=the )above\\b',
];
const LINK = [`(?:this|that|these|${NOUN})?:?\\s*(?:<|\\[[^\\]]*\\]\\()?https?://`];
const THIS = new RegExp(`\\b(?:${ACT})\\s+(?:this|that|it)\\b`, 'i');
const NEGATED = /\b(?:not|never|no need|ignore|dont)\b|n['’]t\b/i;

/** A steering comment, with the skipped ones that it asks us to address. `post` is its entry in `all`. */
export function withReferred<T extends Comment>(comment: T, post: Post, all: Post[]): T {
  const referred = referredTo(post, all);
  return referred.length > 0 ? { ...comment, referred } : comment;
}

function referredTo(post: Post, all: Post[]): ReferredComment[] {
  const found = sentencesOf(sliced(post.body, 0, COMMENT_READ_LIMIT)).flatMap((sentence) =>
    pointedAt(sentence, post, all),
  );
  const skipped = [...new Set(found)].filter(({ from }) => from === 'skipped').slice(-MAX_REFERRED);
  const limit = Math.min(COMMENT_READ_LIMIT, Math.floor((2 * COMMENT_READ_LIMIT) / skipped.length));
  return skipped.sort(oldestFirst).map(({ id, author, body, context, editedAt }) => {
    // The person vouched for what they could see then: neither for hidden text, nor for a later edit.
    const wasEdited = editedAt !== null && editedAt > post.createdAt;
    return { id, author, body: wasEdited ? null : paragraphs(context, head(withoutHidden(body), limit)) };
  });
}

/** The person's own words, without what they quote. */
function sentencesOf(body: string): string[] {
  return body.replace(/^```[\s\S]*?^```|^\s*>.*$/gm, '').split(/[.!?;]\s+|(?<![:\s])\s*\n/);
}

function pointedAt(sentence: string, post: Post, all: Post[]): Post[] {
  const isWanted = (match: RegExpExecArray | null): boolean =>
    match !== null && !NEGATED.test(sentence.slice(0, match.index));
  const asksFor = (objects: string[]): { name?: string; plural?: string } | null => {
    const match = objects.map((object) => new RegExp(ASK + object, 'iu').exec(sentence)).find(isWanted);
    return match ? { ...match.groups } : null;
  };
  const earlier = (): Post[] => postsBefore(post, all);

  if (asksFor(LINK)) return earlier().flatMap((one) => (isLinked(one, sentence) ? linked(one, all) : []));
  const named = asksFor(BY_NAME);
  const theirs = named ? earlier().filter(({ author }) => isCalled(author, named.name?.toLowerCase() ?? '')) : [];
  if (theirs.length > 0) return named?.plural ? theirs : withItsReview(theirs.at(-1), all);
  const above = asksFor(ABOVE);
  const addressable = (): Post[] => earlier().filter(({ from, body }) => from !== 'status' && !isPleasantry(body));
  if (post.replyTo) {
    const thread = above || isWanted(THIS.exec(sentence)) ? addressable() : [];
    return inThread(thread, post.replyTo, above);
  }
  // On a line of code, "the comment above" is a comment in the code.
  if (!above || post.place === 'line') return [];
  const page = addressable().filter(({ replyTo }) => replyTo === null);
  const lastHeard = page.findLastIndex(({ from }) => from !== 'skipped');
  return above.plural ? page.slice(lastHeard + 1) : withItsReview(page.at(-1), all);
}

/** "This" is the comment that opens the thread. A bot's last word there means little without its first. */
function inThread(earlier: Post[], opening: string, above: { plural?: string } | null): Post[] {
  const thread = earlier.filter(
    ({ id, replyTo, from }) => (replyTo ?? id) === opening && (from === 'skipped' || from === 'steerer'),
  );
  if (!above) return thread.filter(({ id }) => id === opening);
  const last = thread.at(-1);
  return thread.filter((one) => above.plural || one === last || (one.id === opening && one.author === last?.author));
}

/** GitHub's times are whole seconds, so the order within a place settles a tie. */
function postsBefore(post: Post, all: Post[]): Post[] {
  const index = all.indexOf(post);
  const isBefore = (one: Post, at: number): boolean =>
    one.createdAt === post.createdAt ? at < index || one.place !== post.place : one.createdAt < post.createdAt;
  return all.filter(isBefore).sort(oldestFirst);
}

function withItsReview(post: Post | undefined, all: Post[]): Post[] {
  return post ? all.filter((one) => one === post || (post.review && one.review === post.review)) : [];
}

/** A link to a review means its line comments too, and a link to one of those means that one alone. */
function linked(post: Post, all: Post[]): Post[] {
  return post.place === 'line' ? [post] : withItsReview(post, all);
}

function isLinked({ url }: Post, sentence: string): boolean {
  const links: string[] = sentence.match(/#[\w-]+/g) ?? [];
  return links.some((link) => url?.endsWith(link));
}

/** By login or first name. People shorten `coderabbitai` to CodeRabbit, and Bugbot posts as `cursor`. */
function isCalled(author: string, name: string): boolean {
  const [first = ''] = author.toLowerCase().split(/\s|\[bot\]|-pull-request-reviewer/);
  return [name, `${name}ai`, name.replace(/^bugbot$/, 'cursor')].includes(first);
}
