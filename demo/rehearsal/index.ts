// `demo --repo`: a night on a copy of the user's own repository.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'zx/core';
import { UsageError } from '../../lib/domain/errors.ts';
import { lines, print } from '../../lib/machine/terminal.ts';
import { subjectOf } from '../../lib/plan/actions.ts';
import type { BoardItem } from '../../lib/plan/decision.ts';
import { jobsSince } from '../../lib/store/jobs.ts';
import { Store } from '../../lib/store/store.ts';
import { oneLine, shortSha } from '../../lib/text/format.ts';
import { detachedCommand } from '../command.ts';
import { inCheckout } from '../github/ci-hooks.ts';
import type { Scenario, ScenarioOptions } from '../scenario.ts';
import { openStage, type Stage, useOwnLogin } from '../stage.ts';
import { installCi } from './ci.ts';
import { rehearsalScript } from './script.ts';
import { type OwnSettings, readOwnSettings } from './settings.ts';
import { readSource, type Source } from './source.ts';
import { type Results, summarize } from './summary.ts';
import { type Survey, surveyCheckout } from './survey.ts';

const PLAIN_TICKET = `Make one small improvement to the documentation
Find one sentence that is wrong, unclear or missing, and fix it. Change nothing else.`;
const TITLE_LIMIT = 120;
/** A real model can take an hour, and a probe every second would use up the stand-in's rate limit before then. */
const LIVE_POLL_SECONDS = '3';

export interface Rehearsal {
  source: Source;
  own: OwnSettings;
  ciCommand: string | undefined;
  tickets: string[];
}

/** Checks the flags and the repository, before anything is started. */
export function readRehearsal(repo: string, flags: { env?: string; ci?: string; ticket?: string[] }): Rehearsal {
  const tickets = (flags.ticket ?? [PLAIN_TICKET]).map((text) => text.trim());
  if (tickets.includes('')) throw new UsageError('--ticket is empty. Say what should be done');
  if (flags.ci?.trim() === '') throw new UsageError('--ci is empty. Give a command, such as "npm test"');
  const own = readOwnSettings(flags.env, process.env);
  const source = readSource(repo, own.settings.LO_BASE);
  const missing = own.settings.LO_COPY_FILES.find((path) => !existsSync(join(source.checkout ?? source.gitDir, path)));
  if (missing) throw new UsageError(`LO_COPY_FILES holds "${missing}", which is not in ${repo}`);
  return { source, own, ciCommand: flags.ci, tickets };
}

export async function openRehearsal(rehearsal: Rehearsal, options: ScenarioOptions): Promise<Scenario> {
  const { source, own, ciCommand } = rehearsal;
  const { dir, claude, isLive, paced } = options;
  const script = rehearsalScript(Boolean(own.settings.LO_APP_COMMAND ?? own.settings.LO_APP_COMPOSE));
  const startedAt = Date.now();
  const repository = { repo: `example/${source.name}`, base: source.base, copyOf: source };
  const stage = await openStage(dir, paced(script), claude, repository);
  const survey = await inCheckout(stage.github, source.commit, (checkout) =>
    surveyCheckout(checkout, own.settings, ciCommand),
  ).catch(async (error) => {
    await stage.close();
    throw error;
  });
  const copyMs = Date.now() - startedAt;

  configure(stage, rehearsal, survey.hasGuide, isLive);
  fillBoard(stage, rehearsal.tickets);
  const { runs, runOnBase } = installCi(stage.github, source, own, { ci: ciCommand, check: survey.check });
  const baseChecked = runOnBase();
  baseChecked.catch((error) => stage.github.ciErrors.push(error));
  let nightMs: number | null = null;

  return {
    stage,
    async play(runGate, signalled) {
      print(introduction(stage, rehearsal, survey, isLive));
      const isInterrupted = await Promise.race([baseChecked.then(() => false), signalled.then(() => true)]);
      // Every ticket would fail in the same way.
      const isSetUpBroken = runs.some(({ setUp }) => setUp && setUp.conclusion !== 'success');
      if (!isInterrupted && !isSetUpBroken) nightMs = await runGate();
    },
    async summarize() {
      const tickets = await readTickets(stage, nightMs !== null);
      return summarize({ source, own, survey, ciCommand, copyMs, nightMs, runs, tickets });
    },
    keepWork: () => isLive && keepWork(stage),
  };
}

function configure(stage: Stage, { source, own, ciCommand }: Rehearsal, hasGuide: boolean, isLive: boolean): void {
  if (isLive) useOwnLogin(stage);
  // Set-up needs the user's own HOME, for registries, caches and version managers.
  Object.assign(stage.shell, own.env);
  const named = own.settings.LO_AGENT_ENV.map((name) => [name, own.env[name]]).filter(([, value]) => value);
  stage.configure({
    LO_APP_COMMAND: undefined,
    LO_REPO: source.checkout ?? undefined,
    LO_REQUIRE_GUIDE: hasGuide ? undefined : '0',
    LO_CHECK_COMMAND: ciCommand,
    ...own.given,
    ...Object.fromEntries(named),
  });
  if (isLive) stage.configure({ ...own.claudeEnv, LO_POLL_SECONDS: LIVE_POLL_SECONDS });
  // Otherwise the repository's .claude/settings.json could send the CLI to a real model.
  else stage.configure({ CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1' });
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

function introduction({ linear }: Stage, rehearsal: Rehearsal, survey: Survey, isLive: boolean): string {
  const { source, ciCommand } = rehearsal;
  const commands = [...new Set([survey.setUp, ciCommand, survey.check])].filter(Boolean).map((text) => `\`${text}\``);
  return lines(
    `A night on a copy of ${source.checkout ?? source.gitDir}, from ${source.base} at ${shortSha(source.commit)}.`,
    'The gate, git, your set-up and the Claude Code CLI are real; Linear and GitHub are stand-ins.',
    isLive
      ? 'The model is the real one, on your Claude login, and it spends your quota.'
      : 'The model is scripted: it makes a small harmless change, and nothing is spent.',
    !ciCommand && 'With no --ci, CI runs nothing and passes.',
    '\nIn Todo:',
    ...linear.issues.map(({ identifier, title }) => `  ${identifier}  ${title}`),
    commands.length > 0 ? `\nFirst, on ${source.base} itself: ${commands.join(', then ')}\n` : '',
  );
}

/** Empty if the gate never ran. */
async function readTickets(stage: Stage, hasPlayed: boolean): Promise<Results['tickets']> {
  const store = Store.peek(stage.stateDir);
  const jobs = jobsSince(store, 0);
  store.close();
  if (jobs.length === 0 && !hasPlayed) return [];
  const { stdout, stderr, exitCode } = await detachedCommand(stage, 'status', '--json');
  if (exitCode !== 0) throw new Error(`The tickets could not be read for the summary:\n${stderr}`);
  const items: BoardItem[] = JSON.parse(stdout).items;
  items.sort((a, b) => a.label.localeCompare(b.label, 'en', { numeric: true }));
  return items.map((item) => ({
    item,
    jobs: jobs.filter(({ job }) => subjectOf(job).key === item.key),
    head: stage.github.pulls.find(({ number }) => number === item.pr)?.head,
  }));
}

/** Leaves the stand-in's repository and the worktrees in place, and says how to fetch from them. */
function keepWork({ dir, github, envFile }: Stage): boolean {
  if (github.pulls.length === 0) return false;
  // It may hold the user's API key.
  rmSync(envFile);
  const fetches = github.pulls.map(
    ({ branch }) => `  git fetch ${quote(github.bareDir)} ${quote(`${branch}:${branch}`)}`,
  );
  print(lines('\nTo get the branches, run this in your checkout:', ...fetches, `Then you can delete ${dir}.`));
  return true;
}
