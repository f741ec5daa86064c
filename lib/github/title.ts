// We usually act under the user's own login, so only a note in the body tells our title from one that they typed.
import { digest } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';

const NOTE = /^<!-- 🌙 title:(\w+) -->(?=\r?$)/mu;

export function withTitleNote(body: string, title: string): string {
  const note = `<!-- 🌙 title:${digest(title)} -->`;
  return NOTE.test(body) ? body.replace(NOTE, note) : paragraphs(body, note);
}

/** `unnoted` is the title that a release which left no note gave it. */
export function isOurTitle({ title, body }: { title: string; body: string }, unnoted: string | null): boolean {
  const noted = NOTE.exec(body)?.[1];
  return noted ? noted === digest(title) : title === unnoted;
}
