// Which repository a ticket belongs to.
import type { Route, RouteHints, Routing } from '../domain/routing.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { PartialWorld } from '../domain/world.ts';
import { oneLine } from '../text/format.ts';

/** How many parents are looked at. Linear's own views show no deeper. */
export const MAX_ANCESTORS = 5;

const FENCED = /^\s*(```|~~~)[\s\S]*?(?:^\s*\1|(?![\s\S]))/gm;
const REPO_LINE = /^[^\S\n]*(?:[-*+] +)?[*_`]*repo(?:s|sitory|sitories)?[*_`]*[^\S\n]*:(.*)$/gim;
const REPO_LABEL = /^repo\s*:\s*(.+)$/i;
/** What may stand around the names in an answer. With any other word, such as "not", it would be a guess. */
const FILLER =
  /^(?:repo|repos|repository|repositories|it|it['’]s|its|is|in|the|to|use|goes|belongs|please|thanks|@\S+)$/i;

const folded = (name: string): string => name.normalize('NFKC').toLowerCase();
const joined = (names: string[]): string => names.join(' and ');

/** The words of a line, without the Markdown that Linear's editor adds. A link stands for its text. */
function wordsOf(text: string): string[] {
  return text
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/\\(?=[_*.-])/g, '')
    .split(/[\s,;&+]+|:(?!\/\/)/)
    .map((word) => word.replace(/^[*`"'<(]+|[*`"'>).!]+$/g, '').replace(/^_(.+)_$/, '$1'))
    .filter((word) => word !== '' && folded(word) !== 'and');
}

/** What the `repo:` lines of a description name. Those in a block of code or a quote are somebody else's words. */
export function namesInLines(description: string): string[] {
  return [...description.replace(FENCED, '').matchAll(REPO_LINE)].flatMap(([, rest = '']) => wordsOf(rest));
}

/** Makes such lines quotes, so that they name nothing. */
export function withoutRepositoryLines(description: string): string {
  return description.replace(new RegExp(`${FENCED.source}|${REPO_LINE.source}`, 'gim'), (text, fence) =>
    fence ? text : `> ${text}`,
  );
}

/** A word may be a repository's name, its owner/name or its address. */
function nameOf(word: string, { repositories }: Pick<Routing, 'repositories'>): string | undefined {
  const wanted = folded(word).replace(/^https?:\/\/[^/]+\/|(\.git)?\/?$/g, '');
  return repositories.find(({ name, repo }) => folded(name) === wanted || folded(repo) === wanted)?.name;
}

function namesOf(words: string[], routing: Routing): string[] | null {
  const names = words.map((word) => nameOf(word, routing));
  return names.length > 0 && names.every((name) => name !== undefined) ? [...new Set(names)].sort() : null;
}

/** The repositories that a comment chooses, if it says nothing else. */
export function chosenIn(body: string, choices: string[]): string[] | null {
  const named = (word: string): string[] => {
    if (folded(word) === 'both' && choices.length === 2) return choices;
    return choices.filter((name) => folded(name) === folded(word));
  };
  const words = wordsOf(body).filter((word) => named(word).length > 0 || !FILLER.test(word));
  const isPlain = words.length > 0 && words.every((word) => named(word).length > 0);
  return isPlain ? [...new Set(words.flatMap(named))].sort() : null;
}

/** The first rule that speaks decides. `hints` holds the ticket's and its ancestors', by their keys. */
export function routeOf(key: string, hints: Record<string, RouteHints>, routing: Routing, depth = 0): Route {
  const own = hints[key];
  if (!own) return undecided('the ticket could not be read');
  const stated = statedRoute(own, routing);
  if (stated) return stated;

  const parent = own.parent && depth < MAX_ANCESTORS ? hints[own.parent] : undefined;
  const above = parent && routeOf(own.parent as string, hints, { ...routing, byDefault: null }, depth + 1);
  if (above?.names.length === 1)
    return { names: above.names, rule: 'parent', reason: `its parent is ${parent?.label}` };
  const claimed = claimedRoute(own, routing);
  if (claimed) return claimed;
  if (above && above.reason !== NOTHING) {
    const why = above.rule ? `belongs to ${joined(above.names)}` : 'has no clear repository either';
    return undecided(`its parent ${parent?.label} ${why}`);
  }
  const { byDefault } = routing;
  return byDefault ? { names: [byDefault], rule: 'default', reason: 'that is LO_DEFAULT_REPO' } : undecided(NOTHING);
}

const NOTHING = 'nothing on the ticket names a repository';

const undecided = (reason: string): Route => ({ names: [], rule: null, reason });

/** A name that is no repository's must not fall through to a weaker rule: it is a typo, or another gate's. */
function statedRoute({ labels, lines, answer }: RouteHints, routing: Routing): Route | null {
  const inLabels = labels.flatMap((label) => REPO_LABEL.exec(label.trim())?.[1] ?? []);
  const [rule, words, place] =
    inLabels.length > 0 ? (['label', inLabels, 'its label'] as const) : (['line', lines, 'its description'] as const);
  const names = namesOf(words, routing);
  if (names) return { names, rule, reason: `${place} names it` };
  const answered = namesOf(answer, routing);
  if (answered) return { names: answered, rule: 'answer', reason: 'a person chose it' };
  const unknown = words.find((word) => !nameOf(word, routing));
  return unknown
    ? undecided(`${place} names "${oneLine(unknown, 80)}", which is not one of the configured repositories`)
    : null;
}

function claimedRoute({ project, labels, team }: RouteHints, { repositories }: Routing): Route | null {
  const claims = repositories.flatMap(({ name, ...claimed }) => {
    const claim = (what: string, wanted: string[], values: string[]): { name: string; text: string }[] => {
      const value = wanted.find((one) => values.map(folded).includes(folded(one)));
      return value ? [{ name, text: `${name} claims the ${what} "${oneLine(value)}"` }] : [];
    };
    // A label in a group can be claimed by its own name too.
    const labelNames = labels.flatMap((label) => [label, label.slice(label.indexOf(':') + 1)]);
    return [
      ...claim('project', claimed.projects, project ? [project] : []),
      ...claim('label', claimed.labels, labelNames),
      ...claim('team', claimed.teams, [team.name, team.key]),
    ];
  });
  const [first] = claims;
  if (!first) return null;
  const other = claims.find(({ name }) => name !== first.name);
  return other
    ? undecided(`${first.text}, but ${other.text}`)
    : { names: [first.name], rule: 'claim', reason: first.text };
}

/** A person wrote it on this very ticket, so it holds even against work that has begun. */
export function isStated({ rule }: Route): boolean {
  return rule === 'label' || rule === 'line' || rule === 'answer';
}

export function describeRoute({ names, rule, reason }: Route): string {
  return rule ? `it belongs to ${joined(names)}, because ${reason}` : `its repository is not known: ${reason}`;
}

/** Why this repository leaves a ticket to another. */
export function whyNotHere(
  { key, claim }: Ticket,
  { remote, policy }: Pick<PartialWorld, 'remote' | 'policy'>,
): string | null {
  const route = remote.routes?.[key];
  if (!route || route.names.includes(policy.repoName ?? '') || (claim && !isStated(route))) return null;
  return describeRoute(route);
}
