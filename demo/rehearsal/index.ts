// `demo --repo`: a night on copies of the user's own repositories.

import { rmSync } from 'node:fs';
import { quote } from 'zx/core';
import { repositoriesDir } from '../../lib/config/repository-files.ts';
import { lines, print } from '../../lib/machine/terminal.ts';
import { subjectOf } from '../../lib/plan/actions.ts';
import type { BoardItem } from '../../lib/plan/decision.ts';
import { jobsSince } from '../../lib/store/jobs.ts';
import { Store } from '../../lib/store/store.ts';
import { oneLine, shortSha } from '../../lib/text/format.ts';
import { detachedCommand } from '../command.ts';
import { inCheckout } from '../github/ci-hooks.ts';
import type { HostedRepository } from '../github/index.ts';
import type { Scenario, ScenarioOptions } from '../scenario.ts';
import { type AddedRepository, openStage, type Stage, useOwnLogin, type Variables } from '../stage.ts';
import { installCi, oneAtATime } from './ci.ts';
import type { OwnRepository, Rehearsal } from './read.ts';
import { rehearsalScript } from './script.ts';
import { inPlaceOf } from './settings.ts';
import { type Results, summarize } from './summary.ts';
import { type Survey, surveyCheckout } from './survey.ts';

const TITLE_LIMIT = 120;
/** A real model can take an hour, and a probe every second would use up the stand-in's rate limit before then. */
const LIVE_POLL_SECONDS = '3';

/** One of the user's repositories, on the stand-in. */
interface Copy extends OwnRepository {
  site: HostedRepository;
  /** The first repository has the .env in place of a file of its own. */
  file?: AddedRepository;
  survey: Survey;
  copyMs: number;
}

export async function openRehearsal(rehearsal: Rehearsal, options: ScenarioOptions): Promise<Scenario> {
  const { repositories, ciCommand } = rehearsal;
  const { dir, claude, isLive, paced } = options;
  const { source } = repositories[0] as OwnRepository;
  const startedAt = Date.now();
  const first = { repo: `example/${source.name}`, base: source.base, copyOf: source };
  const stage = await openStage(dir, paced(rehearsalScript(repositories)), claude, first);
  const copies = await copyAll(stage, rehearsal, startedAt).catch(async (error) => {
    await stage.close();
    throw error;
  });
  configure(stage, copies, ciCommand, isLive);
  fillBoard(stage, rehearsal.tickets);
  const inTurn = oneAtATime();
  const tried = copies.map((copy) => ({
    ...copy,
    ...installCi(copy, { ci: ciCommand, check: copy.survey.check }, inTurn),
  }));
  const basesChecked = Promise.all(tried.map(({ runOnBase }) => runOnBase()));
  basesChecked.catch((error) => stage.github.ciErrors.push(error));
  let nightMs: number | null = null;

  return {
    stage,
    async play(runGate, signalled) {
      print(introduction(stage, copies, ciCommand, isLive));
      const isInterrupted = await Promise.race([basesChecked.then(() => false), signalled.then(() => true)]);
      // Every ticket would fail in the same way.
      const isSetUpBroken = tried.every(({ runs }) =>
        runs.some(({ setUp }) => setUp && setUp.conclusion !== 'success'),
      );
      if (!isInterrupted && !isSetUpBroken) nightMs = await runGate();
    },
    async summarize() {
      const items = await readItems(stage, nightMs !== null);
      return summarize(tried.map((copy) => ({ ...copy, ciCommand, nightMs, tickets: ticketsOf(stage, copy, items) })));
    },
    keepWork: () => isLive && keepWork(stage, copies),
  };
}

/** The stage has the first repository already, since `startedAt`. */
async function copyAll(stage: Stage, { repositories, ciCommand }: Rehearsal, startedAt: number): Promise<Copy[]> {
  const copies: Copy[] = [];
  for (const { source, own } of repositories) {
    const since = copies.length === 0 ? startedAt : Date.now();
    const file =
      copies.length === 0 ? undefined : stage.addRepository(source.name, { base: source.base, copyOf: source });
    const site = file ?? stage.github;
    const survey = await inCheckout(site, source.commit, (checkout) =>
      surveyCheckout(checkout, own.settings, ciCommand),
    );
    copies.push({ source, own, site, file, survey, copyMs: Date.now() - since });
  }
  return copies;
}

function configure(stage: Stage, copies: Copy[], ciCommand: string | undefined, isLive: boolean): void {
  const [first, ...added] = copies as [Copy, ...Copy[]];
  if (isLive) useOwnLogin(stage);
  // Set-up needs the user's own HOME, for registries, caches and version managers.
  Object.assign(stage.shell, first.own.env);
  const inherited = variablesOf(first, ciCommand);
  stage.configure({ LO_APP_COMMAND: undefined, ...inherited });
  for (const copy of added) copy.file?.configure(inPlaceOf(inherited, variablesOf(copy, ciCommand)));
  if (isLive) stage.configure({ ...first.own.claudeEnv, LO_POLL_SECONDS: LIVE_POLL_SECONDS });
  // Otherwise the repository's .claude/settings.json could send the CLI to a real model.
  else stage.configure({ CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1' });
}

function variablesOf({ source, own, survey }: Copy, ciCommand: string | undefined): Variables {
  const named = own.settings.LO_AGENT_ENV.map((name) => [name, own.env[name]]).filter(([, value]) => value);
  return {
    LO_REPO: source.checkout ?? undefined,
    LO_REQUIRE_GUIDE: survey.hasGuide ? undefined : '0',
    LO_CHECK_COMMAND: ciCommand,
    ...own.given,
    ...Object.fromEntries(named),
  };
}

/** A ticket's first line is its title. */
function fillBoard({ linear, team, owner, teammate }: Stage, tickets: string[]): void {
  for (const [index, text] of tickets.entries()) {
    const [firstLine = '', ...rest] = text.split('\n');
    const title = oneLine(firstLine, TITLE_LIMIT);
    const description = firstLine.length > TITLE_LIMIT ? text : rest.join('\n').trim();
    const createdAt = Date.now() - (tickets.length - index) * 60_000;
    linear.addIssue({ team, title, description, createdAt, assignee: owner.linear, creator: teammate.linear });
  }
}

function introduction({ linear }: Stage, copies: Copy[], ciCommand: string | undefined, isLive: boolean): string {
  const ofSeveral = (text: string | undefined): string => (copies.length > 1 && text ? ` (${text})` : '');
  const origins = copies.map(
    ({ source }) => `a copy of ${source.checkout ?? source.gitDir}, from ${source.base} at ${shortSha(source.commit)}`,
  );
  const firstSteps = copies.flatMap(({ source, survey }) => {
    const commands = [...new Set([survey.setUp, ciCommand, survey.check])].filter(Boolean).map((text) => `\`${text}\``);
    const where = `${source.base} itself${ofSeveral(source.name)}`;
    return commands.length > 0 ? `First, on ${where}: ${commands.join(', then ')}\n` : [];
  });
  const tickets = linear.issues.map(({ identifier, title, description }) => {
    return `  ${identifier}  ${title}${ofSeveral(description?.match(/^repo:.*/im)?.[0])}`;
  });
  return lines(
    `A night on ${origins.join(',\nand on ')}.`,
    'The gate, git, your set-up and the Claude Code CLI are real; Linear and GitHub are local mock servers.',
    isLive
      ? 'The model is the real one, on your Claude login, and it spends your quota.'
      : 'The model is scripted: it makes a small harmless change, and nothing is spent.',
    !ciCommand && 'With no --ci, CI runs nothing and passes.',
    '\nIn Todo:',
    ...tickets,
    firstSteps.length > 0 ? `\n${firstSteps.join('')}` : '',
  );
}

function readJobs({ stateDir }: Stage): ReturnType<typeof jobsSince> {
  const store = Store.peek(stateDir);
  const jobs = jobsSince(store, 0);
  store.close();
  return jobs;
}

/** Empty if the gate never ran. */
async function readItems(stage: Stage, hasPlayed: boolean): Promise<BoardItem[]> {
  if (readJobs(stage).length === 0 && !hasPlayed) return [];
  const { stdout, stderr, exitCode } = await detachedCommand(stage, 'status', '--json');
  if (exitCode !== 0) throw new Error(`The tickets could not be read for the summary:\n${stderr}`);
  const items: BoardItem[] = JSON.parse(stdout).items;
  return items.sort((a, b) => a.label.localeCompare(b.label, 'en', { numeric: true }));
}

/** A ticket that belongs to no repository is listed with the first. */
function ticketsOf(stage: Stage, { source, site, file }: Copy, items: BoardItem[]): Results['tickets'] {
  const jobs = readJobs(stage).filter(({ scope }) => scope === (file ? site.repo.toLowerCase() : ''));
  return items
    .filter(({ repoName }) => (repoName ? repoName === source.name : !file))
    .map((item) => ({
      item,
      jobs: jobs.filter(({ job }) => subjectOf(job).key === item.key),
      head: site.pulls.find(({ number }) => number === item.pr)?.head,
    }));
}

/** Leaves the stand-in's repositories and the worktrees in place, and says how to fetch from them. */
function keepWork({ dir, envFile }: Stage, copies: Copy[]): boolean {
  const changed = copies.filter(({ site }) => site.pulls.length > 0);
  if (changed.length === 0) return false;
  // They may hold the user's keys.
  for (const path of [envFile, repositoriesDir(dir)]) rmSync(path, { recursive: true, force: true });
  for (const { source, site } of changed) {
    const fetches = site.pulls.map(
      ({ branch }) => `  git fetch ${quote(site.bareDir)} ${quote(`${branch}:${branch}`)}`,
    );
    const checkout = copies.length > 1 ? `your checkout of ${source.name}` : 'your checkout';
    print(lines(`\nTo get the branches, run this in ${checkout}:`, ...fetches));
  }
  print(`Then you can delete ${dir}.`);
  return true;
}
