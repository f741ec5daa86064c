// How one view's before and after look in a pull request's description.
import type { PublishedScreenshot } from '../../domain/marker.ts';
import type { View } from '../../domain/view.ts';
import { count, head } from '../../text/format.ts';
import { fenced, paragraphs, plain } from '../../text/markdown.ts';

const IDENTICAL = '. Before and after are identical.';
const REQUEST_LIMIT = 500;
/** For the labels, the fences and the notes on what was cut. */
const FRAME_CHARS = 250;
/** Lines that are kept above the first difference. */
const CONTEXT_LINES = 3;

export function sideBySide(view: View, before: PublishedScreenshot | null, after: PublishedScreenshot): string {
  const left = before ? `![Before](${before.url})` : 'Does not exist on the base';
  const where = `${plain(view.path)}${view.dark ? ', in dark mode' : ''}`;
  return paragraphs(
    `**${plain(view.caption)}** (${where})${before?.file === after.file ? IDENTICAL : ''}`,
    `| Before | After |\n|---|---|\n| ${left} | ![After](${after.url}) |`,
  );
}

/** A request and its two responses, in at most `limit` characters. Its headers are left out, as they may hold a token. */
export function responses(view: View, before: string | null, after: string, limit: number): string {
  const { caption, path, request } = view;
  const heading = paragraphs(
    `**${plain(caption)}**${before === after ? IDENTICAL : ''}`,
    fenced(head(paragraphs(`${request?.method} ${path}`, request?.body), REQUEST_LIMIT)),
  );
  const room = limit - heading.length - FRAME_CHARS;
  if (before === after) return paragraphs(heading, fitted(after, room));
  if (before === null) return paragraphs(heading, 'Before: no response on the base.', 'After:', fitted(after, room));
  const each = Math.floor(room / 2);
  const skipped = Math.max(before.length, after.length) > each ? sameBodyLines(before, after) - CONTEXT_LINES : 0;
  const [old, now] = [before, after].map((text) => fitted(withoutBodyLines(text, skipped), each));
  return paragraphs(heading, 'Before:', old, 'After:', now);
}

/** A fence grows with the backticks inside it, so those count twice more. */
function fitted(text: string, limit: number): string {
  const whole = fenced(head(text, limit));
  return whole.length <= limit + FRAME_CHARS / 4 || limit <= 0 ? whole : fitted(text, Math.floor(limit / 2));
}

function split(response: string): { headers: string; lines: string[] } {
  const [headers = '', ...body] = response.split('\n\n');
  return { headers, lines: body.join('\n\n').split('\n') };
}

/** How many lines both bodies start with. None if they are the same throughout. */
function sameBodyLines(before: string, after: string): number {
  const [old, now] = [split(before).lines, split(after).lines];
  const longer = old.length > now.length ? old : now;
  return Math.max(
    0,
    longer.findIndex((_, index) => old[index] !== now[index]),
  );
}

/** A long response is shown from near its first difference, which might otherwise be cut off. */
function withoutBodyLines(response: string, skipped: number): string {
  if (skipped <= 0) return response;
  const { headers, lines } = split(response);
  return paragraphs(headers, [`[${count(skipped, 'identical line')}]`, ...lines.slice(skipped)].join('\n'));
}
