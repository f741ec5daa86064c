// Words our own commits and titles so that they follow a repository's conventions.
import type { Conventions } from '../domain/rules.ts';
import { hasWord, oneLine } from '../text/format.ts';
import { meetsAll } from '../text/patterns.ts';
import { LINE_LIMIT, LINT_RULES } from './commitlint.ts';
import { CONVENTIONAL_HEADER } from './conventions.ts';

/** GitHub allows 256 characters. */
export const TITLE_LIMIT = 250;
/** The subjects that git writes by itself, which linters skip. */
const SKIPPED_BY_LINTERS =
  /^(Merge (branch|remote-tracking branch|pull request|tag) |Revert |Reapply |(fixup|squash|amend)! )/;

/** Who commits, for which ticket, and under which conventions. */
export interface Authorship {
  conventions: Conventions;
  label: string;
  committer: { name: string; email: string };
}

/** Whether the repository's linter and rules would take this commit message. */
export function isAcceptable(message: string, conventions: Conventions): boolean {
  const isLinted = conventions.conventional === 'linted' && !SKIPPED_BY_LINTERS.test(message);
  return (!isLinted || passesLinter(message, conventions)) && meetsAll(message.trimEnd(), conventions.messages);
}

function passesLinter(message: string, { types, lintRules }: Conventions): boolean {
  const [header = '', ...body] = message.split('\n');
  const [, type = '', , subject = ''] = CONVENTIONAL_HEADER.exec(header) ?? [];
  return types.includes(type) && lintRules.every((name) => LINT_RULES[name].holds({ header, subject, body }));
}

/** What we word ourselves follows the habit, even where no linter insists. */
export function strictly(conventions: Conventions): Conventions {
  return { ...conventions, conventional: conventions.conventional && 'linted' };
}

export function withSignOff(message: string, { conventions, committer }: Authorship): string {
  const line = `Signed-off-by: ${committer.name} <${committer.email}>`;
  if (!conventions.signOff || message.split('\n').includes(line)) return message;
  const last = message.trimEnd().split('\n\n').slice(1).at(-1);
  const endsInTrailers = last?.split('\n').every((one) => /^[\w-]+: /.test(one));
  return `${message.trimEnd()}\n${endsInTrailers ? '' : '\n'}${line}\n`;
}

/** The first wording that is acceptable, or else the plainest. A rule that allows only one line costs the trailer. */
export function ownMessage(sentence: string, authorship: Authorship, trailer?: string): string {
  const { conventions, label } = authorship;
  const subjects = wordings(sentence, label, conventions);
  const endings = trailer ? [`\n\n${trailer}\n`, '\n'] : ['\n'];
  const all = endings.flatMap((ending) => subjects.map((subject) => withSignOff(subject + ending, authorship)));
  return all.find((message) => isAcceptable(message, conventions)) ?? (all[0] as string);
}

/** A pull request's title, from the ticket's or the agent's. A squash makes it a commit's subject. It names the ticket. */
export function titleFrom(text: string, label: string, conventions: Conventions): string {
  if (hasWord(text, label) && isAcceptable(text, strictly(conventions))) return oneLine(text, TITLE_LIMIT);
  const room = (conventions.conventional ? LINE_LIMIT - conventions.prefix.length - 2 : TITLE_LIMIT) - label.length - 3;
  const all = wordings(oneLine(text, room), label, conventions).filter((title) => hasWord(title, label));
  // A title cannot hold what a pattern may ask of a message's body, so the first one is better than none.
  return all.find((title) => meetsAll(title, conventions.messages)) ?? (all[0] as string);
}

/** For a list that shows the label beside the title. A person may have put it anywhere, or nowhere. */
export function withoutLabel(title: string, label: string): string {
  return title.replace(`${label}: `, '').replace(` (${label})`, '');
}

/** The usual ways to say one thing with and without a ticket's label, the repository's own first. */
function wordings(text: string, label: string, { conventional, types, prefix }: Conventions): string[] {
  const [, given = '', rest = text] = /^(\w+(?:\([^()]+\))?!?): (.+)/.exec(text) ?? [];
  const hasType = types.includes(given.toLowerCase().replace(/\W.*/, ''));
  const lead = hasType ? given.replace(/^\w+/, (type) => type.toLowerCase()) : prefix;
  // Linters object to a capital at the start, and to a full stop at the end.
  const subject = (hasType ? rest : text).replace(/^\p{Lu}+/u, (start) => start.toLowerCase()).replace(/\.+$/, '');
  const header = `${lead}: ${subject}`;
  const typed = [
    ...[header, `${header} (${label})`, `${header} ${label}`, `${header} [${label}]`],
    ...[
      `${lead.replace(/\(.*/, '')}(${label}): ${subject}`,
      `${lead}: ${label} ${subject}`,
      `${lead}: [${label}] ${subject}`,
    ],
  ];
  const plain = [text, `${label}: ${text}`, `[${label}] ${text}`, `${label} ${text}`, `${text} (${label})`];
  const both = [`${label}: ${header}`, `[${label}] ${header}`, `${label} ${header}`];
  return conventional ? [...typed, ...both, ...plain] : [...plain, ...typed, ...both];
}
