// Several repositories in a simulated night: where tickets belong, what people do about that, and what must hold.
import { hints } from '../plan/repositories.ts';
import { ticketNote } from '../plan/worlds.ts';
import type { Night } from './night.ts';

const NAMES = ['shop', 'api', 'docs'];

/** The operator's files. The first repository is the .env's own. */
export const filesOf = (byDefault: string) => ({
  '.env': `LO_GITHUB_REPO=acme/shop\nLO_UI_PATHS=*.css\nLO_NOTIFY_COMMAND=true\nLO_DEFAULT_REPO=${byDefault}`,
  'repos/api.env': 'LO_GITHUB_REPO=acme/api\nLO_REPO_PROJECTS=Backend',
  'repos/docs.env': 'LO_GITHUB_REPO=acme/docs\nLO_REPO_TEAMS=DES',
  ...Object.fromEntries(NAMES.map((name) => [`repos/${name}.md`, `private-to-${name}`])),
});

const DESIGN = { name: 'Design', key: 'DES' };

export const isSeveral = (night: Night) => night.repositories.length > 1;
export const belongsHere = (night: Night, key: string) => night.ticket(key).homes?.includes(night.name) ?? true;
const pullsFor = ({ pulls }: Night, key: string) => pulls.filter(({ origin }) => origin.key === key);
const homesOf = (night: Night, key: string) => night.repositories.filter((one) => belongsHere(one, key));

/** `homes` is where the ticket really belongs, and `hints` is what it says. A weaker rule often says otherwise. */
export function giveHome(night: Night, filed): void {
  const name = night.pick(NAMES)!;
  const others = NAMES.filter((one) => one !== name);
  const parent = night.pick(night.tickets.filter(({ homes, hints }) => homes?.length === 1 && hints.lines.length > 0));
  const ways = [
    ['label', [name], { labels: [`repo:${name}`], lines: [others[0]] }],
    ['line', [name], { lines: [name], team: DESIGN }],
    ['line', [name], { lines: [name] }],
    ['two lines', others, { lines: others }],
    ['two labels', others, { labels: others.map((one) => `repo:${one}`), project: 'Backend' }],
    ['project', ['api'], { project: 'Backend' }],
    ['team', ['docs'], { team: DESIGN }],
    night.byDefault ? ['default', [night.byDefault], {}] : ['answer', [], {}],
    ['answer', [], night.pick([{ project: 'Backend', team: DESIGN }, { lines: ['typo'] }])],
  ];
  const [rule, homes, said] =
    parent && night.chance(0.4) ? ['parent', parent.homes, { parent: parent.key, team: DESIGN }] : night.pick(ways)!;
  const key = said.team ? filed.key.replace('ENG', 'DES') : filed.key;
  Object.assign(filed, { key, label: key, rule, homes, hints: hints({ label: key, ...said }), round: 0 });
}

/** Before any pull request is open, and also after the claim. */
export function relabel(night: Night): void {
  const isFree = ({ key, homes }) =>
    homes.length > 0 &&
    night.repositories.every((one) => pullsFor(one, key).length === 0) &&
    night.tickets.every(({ hints }) => hints.parent !== key);
  const changed = night.pick(night.tickets.filter(isFree));
  if (!changed) return;
  changed.homes = [night.pick(NAMES)];
  changed.hints = { ...changed.hints, labels: [`repo:${changed.homes[0]}`] };
  changed.wasRelabelled = true;
}

/** People reply to the question, at first perhaps with words that choose nothing. Any repository may break for a while. */
export function letRepositoriesChange(night: Night): void {
  for (const ticket of night.tickets.filter(({ wasAsked, choice }) => wasAsked && !choice)) {
    if (night.mishap(0.6)) continue;
    const names = night.mishap(0.3) ? null : night.pick([['api'], ['shop'], ['docs', 'shop']]);
    const { key, label } = ticket;
    const fields = { key, label, id: night.id('comment'), createdAt: night.now, isReplyToQuestion: true };
    const comment = { ...ticketNote(0, fields), body: names?.join(' and ') ?? 'Not the api', answers: 0 };
    night.ticketComments.push(comment);
    if (names) ticket.choice = { names, comment };
  }
  const gone = night.repositories.find(({ isGone }) => isGone);
  if (!night.mishap(gone ? 0.1 : 0.06)) return;
  const changed = gone ?? night.pick(night.repositories)!;
  Object.assign(changed, { isGone: !gone, wasAlerted: false });
  night.diary.push(`${changed.name} ${gone ? 'is back' : 'is gone'}`);
}

export function recordChoice(night: Night, key: string, names: string[]): void {
  const ticket = night.ticket(key);
  night.promise(String(names) === String(ticket.choice?.names), 'recorded a repository that nobody chose');
  ticket.hints = { ...ticket.hints, answer: names };
  if (!ticket.wasRelabelled) ticket.homes = names;
}

/** A claim that takes the ticket out of its column begins a round, in which each repository gets one pull request. */
export function checkClaimAmongSeveral(night: Night, ticket, isAskedFor: boolean): void {
  const { key, columnKind, blockedBy } = ticket;
  if (!isAskedFor && ['working', 'review'].includes(columnKind)) return;
  night.promise(belongsHere(night, key), `${night.name} claimed ${key}, which is not its own`);
  Object.assign(ticket, { round: ticket.round + 1, wasMoved: false });
  const isOpenElsewhere = (home) =>
    night.repositories.some((other) => other !== home && blockedBy.some((label) => other.openPull(label)));
  const isFirst = night.repositories.every((one) => pullsFor(one, key).length === 0) && ticket.round === 1;
  const isEarly = isFirst && !isAskedFor && homesOf(night, key).some(isOpenElsewhere);
  night.promise(!isEarly, `took ${key} before its blocker in another repository was merged`);
}

export function checkOpeningAmongSeveral(night: Night, key: string): void {
  const { round } = night.ticket(key);
  night.promise(belongsHere(night, key), `opened a pull request for ${key} in ${night.name}, the wrong repository`);
  night.promise(!pullsFor(night, key).some(({ truth }) => truth.round === round), `${night.name} took ${key} twice`);
}

export function checkStartAmongSeveral(night: Night, job): void {
  night.promise(!night.isGone, `started a job in ${night.name}, which is gone`);
  if (job.kind !== 'desk') return;
  const { id, key } = job.comment;
  const { copiesAnswered = [] } = night.ticketComments.find((one) => one.id === id);
  night.promise(copiesAnswered.length === 0, `the desk took up ${id}, which has its answers`);
  night.promise(belongsHere(night, key) || night.ticket(key).wasRelabelled, `the wrong desk answered on ${key}`);
}

/** An agent has its own repository's rules, and no word of another's rules or desk. */
export function checkBriefing(night: Night, told: string): void {
  const seen = [...new Set(told.match(/private-to-\w+/g))];
  night.promise(String(seen) === `private-to-${night.name}`, `an agent in ${night.name} was told ${seen}`);
}

/** A person may toggle a draft between the probe and the move, so it is enough that each has been ready. */
export function checkMoveToReview(night: Night, key: string): void {
  const { wasMoved, round } = night.ticket(key);
  const hasBeenReady = (home) => pullsFor(home, key).some((pull) => pull.draftToggles > 0 || pull.state !== 'open');
  const isDue = wasMoved || round > 1 || homesOf(night, key).every(hasBeenReady);
  night.promise(isDue, `moved ${key} to review before all of its pull requests were ready`);
}

export function checkAlert(night: Night, { alert }): void {
  const broken = night.repositories.find(({ repo }) => repo === alert.repo);
  if (!broken) return;
  night.promise(!broken.wasAlerted, `a second alert about ${broken.name}`);
  broken.wasAlerted = true;
}

/** False where it is plain that it could start: every part of each blocker has landed. */
export function mayBeBlockedAmongSeveral(night: Night, { blockedBy }): boolean {
  const hasLanded = (pull) => pull?.state === 'merged' && pull.base === 'main';
  return blockedBy.some((key) => {
    const homes = homesOf(night, key);
    return homes.length === 0 || !homes.every((home) => hasLanded(pullsFor(home, key).at(-1)));
  });
}

/** At rest, while a repository is still gone. */
export function checkOthersWentOn(night: Night, isHeld: (key: string) => boolean): void {
  if (night.isGone) return;
  for (const { key, columnKind, blockedBy } of night.tickets) {
    const isDue = columnKind === 'ready' && blockedBy.length === 0 && !night.isTakenAway(key) && !isHeld(key);
    night.promise(!isDue || !belongsHere(night, key) || night.openPull(key), `${key} waited for another repository`);
  }
}

export function checkRepositoryInTheMorning(night: Night, isHeld: (key: string) => boolean): void {
  for (const ticket of night.tickets) {
    const { key, homes, round, wasMoved, wasAsked, choice, hints, columnKind } = ticket;
    if (night.isTakenAway(key) || isHeld(key)) continue;
    night.promise(homes.length > 0 || columnKind !== 'ready', `${key} was left without a repository`);
    night.promise(!wasAsked || homes.length === 0 || hints.answer.length > 0, `asked about ${key} for no reason`);
    const isAnswerOwed = hints.answer.length > 0 && choice.comment.createdAt >= (night.policy.feedbackSince ?? 0);
    night.promise(!isAnswerOwed || wasMoved || choice.comment.answers === 1, `the choice on ${key} got no answer`);
    if (!belongsHere(night, key)) continue;
    night.promise(round === 0 || wasMoved || pullsFor(night, key).length > 0, `${key} was stranded in ${night.name}`);
    const pull = night.openPull(key);
    const others = night.repositories.flatMap((one) => (one === night ? [] : (one.openPull(key) ?? [])));
    const isLinked = others.every(({ url }) => pull?.body.includes(url));
    night.promise(!pull || isLinked || ticket.wasTakenAway, `${night.name} has no link to the rest of ${key}`);
  }
}
