// Which of a review bot's comments are findings. Code decides, so that a summary or praise costs no model turn.
import { withoutHidden } from '../text/markdown.ts';
import type { Post } from './references.ts';

const PRAISE =
  /^[^a-z]*(?:praise|lgtm|looks (?:good|great|correct)|(?:nice|good|great|excellent)(?= (?:work|job|use|catch|change|fix|refactor|improvement|addition|test)s?\b|[.!]|$)|well done|thanks|no (?:issues?|concerns?))\b/i;
const RESERVATION = /\?|\b(?:but|however|though|although|except|consider|should|must|needs?|missing|instead)\b/i;
/** Longer than this, it says more than "well done". */
const PRAISE_LIMIT = 200;

/** CodeRabbit's heading for findings on lines that GitHub lets nobody comment on. */
const OUTSIDE_DIFF = /Outside diff range comments \([1-9]/i;
/** The parts that follow it: the bot's own notes, and what it does not count as actionable. */
const NEXT_PART = /^<details>\s*<summary>|^---$/m;
const LABELLED = /^[^a-z\n]*(?:potential (?:issue|bug)|bug|refactor suggestion)[*_]*\s*(?:[:|(]|$)/im;
const FILE_AND_LINE = /(?:^|[\s`*([])[\w./-]{1,200}\.[a-z]{1,5}`?(?::|,? line )\d/im;

/** Bots add orders for coding agents, and buttons. Neither says anything about the code. */
const PROMPT_FOR_AGENTS = /<details>\s*<summary>[^<]*Prompt for[^<]*<\/summary>[\s\S]*?<\/details>/gi;
const BUTTON = /<a [^>]*>\s*<picture>[\s\S]*?<\/a>/g;

/** The finding in a bot's comment, or null if it holds none. `all` is every comment on the pull request. */
export function findingIn(post: Post, all: Post[]): string | null {
  // A reply is never one, so bots cannot keep up a conversation with us or with each other.
  if (post.replyTo) return null;
  const text = withoutHidden(post.body).replace(PROMPT_FOR_AGENTS, '').replace(BUTTON, '').trim();
  if (post.place === 'line') return text === '' || isPraise(text) ? null : text;

  const outside = text.search(OUTSIDE_DIFF);
  if (outside >= 0) return text.slice(outside).split(NEXT_PART)[0]?.trim() ?? null;
  // The text of a review with line comments sums those up, and one that starts with a mention answers someone.
  const isSummary = post.review && all.some((one) => one !== post && one.review === post.review);
  if (isSummary || text.startsWith('@')) return null;
  const unfolded = text.replace(/<details[\s\S]*<\/details>/, '');
  return LABELLED.test(unfolded) || FILE_AND_LINE.test(unfolded) ? text : null;
}

function isPraise(text: string): boolean {
  // A second sentence may be the finding that the first one softens.
  const sentences = text.split(/(?<=[.!])\s+|\n+/);
  return text.length <= PRAISE_LIMIT && !RESERVATION.test(text) && sentences.every((one) => PRAISE.test(one));
}
