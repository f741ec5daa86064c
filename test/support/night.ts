import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { command } from '../../demo/command.ts';
import { alwaysGreen, type Pull } from '../../demo/github/index.ts';
import type { Issue } from '../../demo/linear/index.ts';
import { installedClaude } from '../../demo/model/cli.ts';
import type { Move, Turn } from '../../demo/model/index.ts';
import { steps } from '../../demo/model/moves.ts';
import { untilAtRest } from '../../demo/rest.ts';
import { ordinary } from '../../demo/script/ordinary.ts';
import { openStage, type RepositorySeed, type Variables } from '../../demo/stage.ts';
import { layoutOf, tagPrefix } from '../../lib/config/layout.ts';
import { isAlive, signal } from '../../lib/machine/identity.ts';
import { endTagged } from '../../lib/machine/tagged.ts';
import { liveHolder } from '../../lib/store/locks.ts';
import { Store } from '../../lib/store/store.ts';
import { scratch } from './scratch.ts';

/** Only ever reached by a test that fails. */
const PATIENCE_MS = 540_000;

/** A list of moves is played in order. With nothing, the model does the ordinary thing. */
export type Lines = (turn: Turn) => Move | Move[] | undefined | Promise<Move | Move[] | undefined>;

/** The built product on the stand-ins, with an empty board, CI that is always green, no browser and no checks. */
export async function night({ lines, settings }: { lines?: Lines; settings?: Variables } = {}) {
  async function script(turn: Turn) {
    const own = await lines?.(turn);
    return Array.isArray(own) ? steps(turn, own) : (own ?? ordinary(turn));
  }
  const stage = await openStage(scratch(), script, installedClaude()!);
  const { github, linear, team, owner, teammate, stateDir } = stage;
  github.ci = alwaysGreen(github);
  stage.configure({
    LO_CHECK_COMMAND: 'off',
    LO_BROWSER: 'off',
    LO_WEB_PORT: 'off',
    LO_POLL_SECONDS: '0.5',
    ...settings,
  });

  const cli = (...args: string[]) => command(stage, ...args);
  const logFile = layoutOf(stateDir).log;
  const log = () => (existsSync(logFile) ? readFileSync(logFile, 'utf8') : '');
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(log());
    await endEverything(stateDir);
    await stage.close();
  });

  /** Runs a command that must succeed, and gives its JSON. */
  async function json(...args: string[]) {
    const { exitCode, stdout, stderr } = await cli(...args, '--json');
    expect(exitCode, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  /** A ticket in Todo that the loop will take, unless `more` says otherwise. */
  function ticket(title: string, more: Partial<Parameters<typeof linear.addIssue>[0]> = {}) {
    return linear.addIssue({ team, title, assignee: owner.linear, creator: teammate.linear, ...more });
  }

  function addRepository(name: string, seed?: RepositorySeed) {
    const site = stage.addRepository(name, seed);
    site.ci = alwaysGreen(site);
    return site;
  }

  /** In every repository, the first one's first. */
  const pullsOf = (issue: Issue) =>
    github.sites.flatMap(({ pulls }) => pulls).filter(({ body }) => body.includes(` ticket:${issue.id} `));

  return {
    ...stage,
    ...{ cli, json, log, ticket, addRepository, pullsOf },
    start: () => json('start'),
    atRest: async () => {
      const patience = AbortSignal.timeout(PATIENCE_MS);
      await untilAtRest(stage, patience);
      patience.throwIfAborted();
    },
    /** Waits for a ticket's pull request to be opened. */
    opened: (issue: Issue) => eventually(() => pullsOf(issue)[0]),
    ready: (issue: Issue) => eventually(() => pullsOf(issue).find(({ isDraft }) => !isDraft)),
  };
}

export async function endEverything(stateDir: string) {
  const store = Store.peek(stateDir);
  const gate = liveHolder(store, 'gate');
  store.close();
  if (gate && signal(gate, 'SIGKILL')) await eventually(() => !isAlive(gate));
  await endTagged((tag) => tag.startsWith(tagPrefix(stateDir)));
}

export type Night = Awaited<ReturnType<typeof night>>;

/** Waits until `look` gives something truthy, and gives that. */
export function eventually<T>(look: () => T | Promise<T>) {
  return vi.waitUntil(look, { timeout: PATIENCE_MS, interval: 50 });
}

/** The kinds of the orchestrator's comments in a pull request's conversation, in order. */
export function marksOn(pull: Pull) {
  return pull.comments.flatMap(({ body }) => /^<!-- 🌙.*?\bkind:(\S+)/.exec(body)?.[1] ?? []);
}
