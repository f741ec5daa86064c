import { printable } from './format.ts';

const ZERO_WIDTH = '\u200b';
const CODE = /(^```[^`\n]*\n[\s\S]*?^```|(?<![\\`])`[^`\n]+`(?!`))/m;
/** Before an issue, these make GitHub close it or Linear move it. Of "part of" and its like, the last word will do. */
const MAGIC_WORD =
  /\b(?:(?:clos|resolv|complet)(?:e[sd]?|ing)|(?:fix|implement)(?:e?s|ed|ing)?|refs?|references|towards?|(?<=linear )issue|(?<=part )of|(?<=contributes )to)(?=:?\s+\[?(?:\S*#\d|[a-z][a-z\d]*-\d|https?:))/gi;

/** Someone's words as a run of plain text, with no formatting of their own. */
export function plain(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*_[\]<>|~]/g, '\\$&')
    .replaceAll('@', `@${ZERO_WIDTH}`)
    .replaceAll('🌙', `${ZERO_WIDTH}🌙`);
}

/** For a sentence of ours that may name a setting, such as LO_CI. */
export function plainWithNames(text: string): string {
  return plain(text).replaceAll('\\_', '_');
}

/**
 * Markdown that a model or a person wrote, made safe to post under the user's name. It keeps its formatting, but
 * cannot forge a marker, hide what follows it, load an image, notify someone, or close an issue on merge.
 */
export function prose(text: string): string {
  const unmarked = printable(text).trim().replaceAll('<!--', `<${ZERO_WIDTH}!--`).replaceAll('🌙', `${ZERO_WIDTH}🌙`);
  return unmarked
    .split(CODE)
    .map((part, index) => (index % 2 === 1 ? part : defuse(part)))
    .join('');
}

function defuse(text: string): string {
  return text
    .replace(/<(?=[a-z/])(?!https?:)/gi, '&lt;')
    .replaceAll('![', `!${ZERO_WIDTH}[`)
    .replace(/^( {0,3})(?=```|~~~)/gm, `$1${ZERO_WIDTH}`)
    .replace(/(?<![\w/])@(?=\w)/g, `@${ZERO_WIDTH}`)
    .replace(MAGIC_WORD, `$&${ZERO_WIDTH}`);
}

/** What we posted, for a reader with no Markdown: without the escapes of `plain` and `prose`, bold or fences. */
export function readable(text: string): string {
  return text
    .split(CODE)
    .map((part, index) =>
      index % 2 === 1
        ? part.replace(/^```.*\n|\n```$/g, '')
        : part
            .replace(/\*\*(.+?)\*\*/g, '$1')
            .replace(/\\([\\`*_[\]<>|~])/g, '$1')
            .replaceAll('&lt;', '<'),
    )
    .join('')
    .replaceAll(ZERO_WIDTH, '');
}

/** Without the HTML comments, which GitHub shows to nobody. One that is never closed hides all that follows. */
export function withoutHidden(text: string): string {
  return text
    .split(CODE)
    .map((part, index) => (index % 2 === 1 ? part.replaceAll('<!--', `<${ZERO_WIDTH}!--`) : part))
    .join('')
    .replace(/<!--[\s\S]*?(?:-->|$)/g, '')
    .replaceAll(`<${ZERO_WIDTH}!--`, '<!--')
    .trim();
}

export function quote(text: string): string {
  return prose(text).replace(/^/gm, '> ');
}

/** Program output, in a fence that nothing inside it can close. */
export function fenced(text: string): string {
  const shown = printable(text).trimEnd().replaceAll('🌙', `${ZERO_WIDTH}🌙`);
  const longest = (shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${shown}\n${fence}`;
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${prose(item).replace(/\n+/g, ' ')}`).join('\n');
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
