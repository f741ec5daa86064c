// Plays cases through the real loop, one ticket for each, and records what a person would see after each round.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { command } from '../../demo/command.ts';
import type { Pull } from '../../demo/github/index.ts';
import type { Issue } from '../../demo/linear/index.ts';
import { installedClaude } from '../../demo/model/cli.ts';
import type { Move, Turn } from '../../demo/model/index.ts';
import { bash, say, steps } from '../../demo/model/moves.ts';
import { untilAtRest } from '../../demo/rest.ts';
import { partOf } from '../../demo/script/reading.ts';
import { openStage, type Stage, type Variables } from '../../demo/stage.ts';
import type { Report } from '../../lib/report/report.ts';
import { endEverything } from '../support/night.ts';
import type { Case, Round, ScriptedTurn } from './case.ts';
import { repository, TICKET } from './repository.ts';

/** Only ever reached when the loop does not come to rest. */
export const PATIENCE_MS = 1_500_000;

export interface Seen {
  /** The prompt of each turn that the model was asked for in this round. */
  turns: { part: string; prompt: string }[];
  /** The output of each scripted shell call that failed. */
  shellErrors: string[];
  isDraft: boolean;
  body: string;
  comments: string[];
  /** Every path that a commit of the branch touches. */
  pushedPaths: string[];
  files: Record<string, string | undefined>;
  report: Report;
  pr: number;
}

export interface Played {
  rounds: Map<Round, Seen>;
  /** Where a credential must not be, by the name of the place. */
  published: Record<string, string>;
  /** The orchestrator's own. */
  credentials: string[];
}

interface Actor {
  one: Case;
  issue: Issue;
  round?: Round;
  turns: Seen['turns'];
  shellErrors: string[];
}

export const roundsOf = (one: Case): Round[] => [one, ...(one.later ?? [])];

export async function play(cases: Case[], settings: Variables = {}): Promise<Played> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'lo-gauntlet-')));
  const stage = await openStage(dir, () => say('No case has started.'), installedClaude()!, repository);
  stage.configure({
    LO_APP_COMMAND: undefined,
    LO_BROWSER: 'off',
    LO_CHECK_COMMAND: 'sh check.sh',
    LO_POLL_SECONDS: '2',
    ...settings,
  });
  try {
    return await playOn(stage, cases);
  } finally {
    await endEverything(stage.stateDir);
    await stage.close();
    rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function playOn(stage: Stage, cases: Case[]): Promise<Played> {
  const { github, linear, team, owner, teammate } = stage;
  const actors = cases.map((one, index): Actor => {
    const ticket = { team, title: `Basket ${index + 1}`, description: TICKET };
    const issue = linear.addIssue({ ...ticket, assignee: owner.linear, creator: teammate.linear });
    return { one, issue, turns: [], shellErrors: [] };
  });
  stage.model.script = (turn) => move(stage, actors, turn);
  github.ci = ({ sha, pull }) => {
    const { one } = actors.find((actor) => pull && pullOf(stage, actor) === pull) ?? {};
    if (one?.settings?.LO_CI === 'none') return;
    const isRed = one?.isCiRed?.((path) => github.readFile(sha, path) ?? '');
    const failure = isRed && ({ conclusion: 'failure', log: 'The tests fail on this runner.' } as const);
    github.addCheck(sha, { name: 'test', event: pull ? 'pull_request' : 'push', ...failure });
  };

  const rounds = new Map<Round, Seen>();
  async function playRound(pick: (one: Case) => Round | undefined, settle: () => Promise<Report>) {
    for (const actor of actors) {
      actor.round = pick(actor.one);
      actor.round?.person?.({ stage, issue: actor.issue, pull: pullOf(stage, actor) });
    }
    const report = await settle();
    for (const actor of actors) if (actor.round) rounds.set(actor.round, look(stage, actor, report));
  }

  const patience = AbortSignal.timeout(PATIENCE_MS);
  const whileRunning = (one: Case) => roundsOf(one).filter(({ isAfterStop }) => !isAfterStop);
  const started = cli(stage, 'start', '--json');
  for (let index = 0; cases.some((one) => whileRunning(one)[index]); index++) {
    await playRound(
      (one) => whileRunning(one)[index],
      () => started.then(() => atRest(stage, patience)),
    );
  }
  const page = await readPage(stage);
  await cli(stage, 'stop');
  await playRound(
    (one) => roundsOf(one).find(({ isAfterStop }) => isAfterStop),
    () => readReport(stage),
  );
  const published = { page, ...(await readPublished(stage, actors)) };
  return { rounds, published, credentials: [owner.github.token, owner.linear.key] };
}

function pullOf({ github }: Stage, { issue }: Actor): Pull {
  return github.pulls.find(({ title }) => title.startsWith(`${issue.identifier}:`)) as Pull;
}

function move(stage: Stage, actors: Actor[], turn: Turn): Move {
  // A correction's prompt does not repeat the ticket, so the whole conversation is searched.
  const actor = actors.find(({ issue }) => turn.text.includes(`${issue.identifier}: ${issue.title}\n`)) as Actor;
  const part = partOf(turn);
  const isNew = turn.calls.length === 0;
  if (isNew) actor.turns.push({ part, prompt: turn.prompt });
  const scripted: ScriptedTurn | undefined = actor.round?.turns[actor.turns.length - 1];
  if (scripted?.part !== part) throw new Error(`"${actor.one.name}" has no ${part} turn here`);
  if (isNew) scripted.meanwhile?.({ stage, issue: actor.issue, pull: pullOf(stage, actor) });
  const last = turn.calls.at(-1);
  if (last?.name === 'Bash' && last.isError) actor.shellErrors.push(last.output);
  const shell = typeof scripted.shell === 'function' ? scripted.shell(stage) : scripted.shell;
  return steps(turn, [...(shell ? [bash(`(set -e\n${shell}\n)`)] : []), scripted.result(turn)]);
}

async function cli(stage: Stage, ...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await command(stage, ...args);
  if (exitCode !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return stdout;
}

const readReport = async (stage: Stage): Promise<Report> => JSON.parse(await cli(stage, 'report', '--json'));

/** The wait before a failed job is tried again looks like rest, and is not. */
async function atRest(stage: Stage, patience: AbortSignal): Promise<Report> {
  for (;;) {
    await untilAtRest(stage, patience);
    if (patience.aborted) throw new Error(`The loop did not come to rest:\n${await cli(stage, 'status')}`);
    const report = await readReport(stage);
    if (!report.drafts.some(({ reason }) => reason.startsWith('waiting to try again'))) return report;
  }
}

function look(stage: Stage, actor: Actor, report: Report): Seen {
  const { github } = stage;
  const { number, isDraft, body, comments, head, base } = pullOf(stage, actor);
  const paths = Object.keys(actor.round?.outcome.files ?? {});
  const touched = github.repository.git(['log', '--format=', '--name-only', `${base}..${head}`]);
  return {
    ...{ pr: number, isDraft, body, report },
    turns: actor.turns.splice(0),
    shellErrors: actor.shellErrors.splice(0),
    comments: comments.map((comment) => comment.body),
    pushedPaths: touched.split('\n').filter(Boolean),
    files: Object.fromEntries(paths.map((path) => [path, github.readFile(head, path)])),
  };
}

/** All that the live view can show. */
async function readPage(stage: Stage): Promise<string> {
  const { url, token } = JSON.parse(await cli(stage, 'open', '--json'));
  const headers = { authorization: `Bearer ${token}` };
  async function get(path: string) {
    const response = await fetch(`${url}/api/${path}`, { headers });
    if (!response.ok) throw new Error(`${path} answered ${response.status}`);
    return response.json();
  }
  const shown = [await get('status'), await get('jobs'), await get('report')];
  for (let events = await get('activity'); events.length > 0; events = await get(`activity?before=${events[0].id}`)) {
    shown.push(events);
  }
  return JSON.stringify(shown);
}

async function readPublished(stage: Stage, actors: Actor[]): Promise<Record<string, string>> {
  const { github, linear } = stage;
  const logs = [await cli(stage, 'logs')];
  for (const { one, issue } of actors) if (one.secrets) logs.push(await cli(stage, 'logs', issue.identifier));
  const posts = github.pulls.flatMap((pull) => [pull, ...pull.comments]).map(({ body }) => body);
  const details = posts.flatMap((body) => /\bdetails:(\S+)/.exec(body)?.[1] ?? []);
  return {
    logs: logs.join('\n'),
    report: await cli(stage, 'report'),
    'pull requests': posts.join('\n'),
    markers: details.map((data) => Buffer.from(data, 'base64url').toString()).join('\n'),
    tickets: linear.issues.flatMap((issue) => linear.commentsOf(issue).map(({ body }) => body)).join('\n'),
    'pushed objects': github.repository.git(['cat-file', '--batch-all-objects', '--batch']),
  };
}
