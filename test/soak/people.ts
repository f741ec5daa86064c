// The night's tickets, and a teammate who comments on them.
import type { Pull } from '../../demo/github/index.ts';
import type { Issue } from '../../demo/linear/index.ts';
import type { Stage } from '../../demo/stage.ts';
import { type Dice, pick } from './dice.ts';
import { type Routes, RULES, type Rule } from './routes.ts';

const PLACES = ['conversation', 'conversation', 'review', 'line', 'ticket', 'ticket', 'desk'] as const;
const MOMENTS = ['opened', 'written', 'ready'] as const;
/** The share of comments that ask for a change, and for a ticket. The others are questions. */
const SHARES = { change: 0.1, ticket: 0.05 };
/** So that comments land at any point of a job, and not only at its start. */
const LONGEST_DELAY_MS = 8_000;

export const WISHES = { question: 'Why is it so?', change: 'Please change it.', ticket: 'Please file a ticket.' };

export interface Remark {
  /** Such as Q17. The scripted model repeats it in whatever it does about the comment. */
  name: string;
  wish: keyof typeof WISHES;
  /** `desk` is a call on a ticket that is someone else's. */
  place: (typeof PLACES)[number];
  issue: Issue;
}

export interface Cue extends Remark {
  moment: (typeof MOMENTS)[number];
  /** How many pull requests its ticket gets. */
  pullCount: number;
  delayMs: number;
  dueAt?: number;
}

export const allPulls = ({ github }: Pick<Stage, 'github'>): Pull[] => github.sites.flatMap(({ pulls }) => pulls);

export const nameOf = ({ repo }: { repo: string }): string => repo.replace(/^.*\//, '');

/** Such as api#3. */
export const referenceTo = ({ github }: Pick<Stage, 'github'>, pull: Pull): string =>
  `${nameOf(github.siteOf(pull))}#${pull.number}`;

/** In the order of the repositories. A comment on a pull request goes to the first. */
export function pullsOf(stage: Pick<Stage, 'github'>, issue: Issue): Pull[] {
  return allPulls(stage).filter(({ title }) => title.startsWith(`${issue.identifier}:`));
}

/** Puts the tickets in Todo, and gives the comments that are to come. */
export function fillBoard(
  stage: Stage,
  routes: Routes,
  dice: Dice,
  size: { tickets: number; comments: number },
): Cue[] {
  const { linear, team, teammate } = stage;
  const issues = Array.from({ length: size.tickets }, (_, index) =>
    routes.file(RULES[index % RULES.length] as Rule, { title: `Write note ${index + 1}` }),
  );
  const theirs = linear.addIssue({ team, title: 'Think it over', assignee: teammate.linear, state: 'Backlog' });
  return Array.from({ length: size.comments }, (_, index) => {
    const place = pick(dice, PLACES);
    const lot = place === 'desk' ? 1 : dice();
    const issue = place === 'desk' ? theirs : pick(dice, issues);
    const pullCount = routes.homes.get(issue)?.length ?? 0;
    // Each pull request would rightly file a ticket of its own.
    const mayFile = place !== 'ticket' || pullCount === 1;
    return {
      name: `Q${index + 1}`,
      wish: lot < SHARES.change ? 'change' : lot < SHARES.change + SHARES.ticket && mayFile ? 'ticket' : 'question',
      place,
      issue,
      pullCount,
      moment: pick(dice, place === 'line' ? MOMENTS.slice(1) : MOMENTS),
      delayMs: dice() * LONGEST_DELAY_MS,
    };
  });
}

/** Makes the comments whose time has come, and gives those that still wait. */
export function speakOnCue(stage: Stage, cues: Cue[]): Cue[] {
  return cues.filter((cue) => {
    if (hasCome(stage, cue)) cue.dueAt ??= Date.now() + cue.delayMs;
    if (!cue.dueAt || cue.dueAt > Date.now()) return true;
    speak(stage, cue);
    return false;
  });
}

function hasCome(stage: Stage, { place, moment, issue, pullCount }: Cue): boolean {
  // The desk leaves alone what was said before the first start.
  if (place === 'desk') return allPulls(stage).length > 0;
  const pulls = pullsOf(stage, issue);
  const [pull] = pulls;
  if (!pull || pulls.length < pullCount) return false;
  return moment === 'opened' || (moment === 'ready' ? !pull.isDraft : pull.comments.some(isFirstVersion));
}

const isFirstVersion = ({ body }: { body: string }): boolean => body.includes('First version pushed');

export function speak(stage: Stage, { name, wish, place, issue }: Remark): unknown {
  const { github, linear, teammate } = stage;
  const body = `${name}: ${WISHES[wish]}`;
  const pull = pullsOf(stage, issue)[0] as Pull;
  switch (place) {
    case 'conversation':
      return github.siteOf(pull).comment(pull, teammate.github, body);
    case 'review':
      return github.siteOf(pull).review(pull, teammate.github, { body });
    case 'line':
      return github
        .siteOf(pull)
        .lineComment(pull, teammate.github, body, { path: `notes/${issue.identifier}.md`, line: 1 });
    case 'ticket':
      return linear.addComment(issue, teammate.linear, body);
    case 'desk':
      return linear.addComment(issue, teammate.linear, `@orchestrator ${body}`);
  }
}
