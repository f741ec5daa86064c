import { once } from 'node:events';
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../lib/domain/errors.ts';
import { freePort } from '../lib/machine/ports.ts';
import { print } from '../lib/machine/terminal.ts';
import { installSdk } from '../lib/runners/temporal/sdk.ts';
import { Store } from '../lib/store/store.ts';
import { count } from '../lib/text/format.ts';
import { linkWith, newToken, savedToken } from '../lib/web/token.ts';
import { obtainClaude } from './claude.ts';
import { useGitHubApp } from './github-app.ts';
import { useLinearAgent } from './linear-agent.ts';
import { Cluster } from './machines.ts';
import type { Script } from './model/index.ts';
import { openShop } from './night/play.ts';
import { openRehearsal } from './rehearsal/index.ts';
import { readRehearsal } from './rehearsal/read.ts';
import { runGate, type Teammate } from './run-gate.ts';
import type { Scenario } from './scenario.ts';
import type { Stage } from './stage.ts';
import { HOW_TO_GET_TEMPORAL, hasTemporal } from './temporal.ts';

interface Options {
  env?: string;
  watch?: boolean;
  loop?: boolean;
  live?: boolean;
  serve?: string;
  linearAgent?: boolean;
  repo?: string[];
  ci?: string;
  ticket?: string[];
  githubApp?: boolean;
  machines?: string;
}

/** How long the model takes over each move when people are watching. */
const MOVE_MS = 1_500;
/** How long a morning stays up before the next night. */
const MORNING_MS = 20_000;
/** Few enough that the night is spread over several machines. */
const AGENTS_PER_MACHINE = 2;

export async function demo(options: Options): Promise<void> {
  const { watch, loop, live, serve, repo } = options;
  checkFlags(options);
  if (options.linearAgent && !serve) throw new UsageError('--linear-agent works only with --serve. Add --serve DIR');
  const rehearsal = repo === undefined ? null : readRehearsal(repo, options);
  if (serve)
    checkServeFolder(
      resolve(serve),
      rehearsal?.repositories.map(({ source }) => source.checkout ?? source.gitDir) ?? [],
    );
  const stopping = new AbortController();
  const { signal } = stopping;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stopping.abort());
  // Other commands exit at once when their output is closed. This one has a gate to stop and a folder to remove.
  process.stdout.removeAllListeners('error').on('error', () => stopping.abort());
  const signalled = once(signal, 'abort');

  const isWatched = Boolean(watch || loop);
  const claude = await obtainClaude();
  const paced = (script: Script): Script => (isWatched ? (turn) => sleep(MOVE_MS).then(() => script(turn)) : script);
  async function open(dir: string): Promise<Scenario> {
    const shared = { dir, claude, paced, isLive: live === true };
    const scenario = await (rehearsal ? openRehearsal(rehearsal, shared) : openShop(shared));
    if (options.githubApp) useGitHubApp(scenario.stage);
    return scenario;
  }
  if (serve) {
    const scenario = await open(resolve(serve));
    if (options.linearAgent) useLinearAgent(scenario.stage);
    return serveOnly(scenario, signalled);
  }

  async function linger(): Promise<void> {
    if (loop) await sleep(MORNING_MS, null, { signal }).catch(() => {});
    else await signalled;
  }
  // Every night has the same address, so that an open page follows them all.
  const [port, token] = [await freePort([]), newToken()];
  do {
    await inTemporaryFolder(open, async (scenario) => {
      const { stage } = scenario;
      const link = serveViewAt(stage, port, token);
      const machines = Number(options.machines ?? 0);
      const play = (teammate?: Teammate): Promise<number> =>
        runGate(stage, { isWatched, link, signal, linger }, teammate);
      await scenario.play((teammate) => withMachines(stage, machines, () => play(teammate)), signalled);
      const summary = await scenario.summarize?.();
      if (summary) print(summary.text);
      if (summary?.hasFailed) process.exitCode = 1;
    });
  } while (loop && !signal.aborted && !process.exitCode);
}

function checkFlags({ watch, loop, live, serve, repo, ci, ticket, machines }: Options): void {
  if (serve && (watch || loop || live || machines)) {
    throw new UsageError(
      '--serve only starts the mock servers, so it cannot be combined with --watch, --loop, --live or --machines',
    );
  }
  if (machines !== undefined && !/^[1-9]$/.test(machines)) {
    throw new UsageError(`--machines is "${machines}", but it must be a number from 1 to 9`);
  }
  if (machines && !hasTemporal()) throw new Error(`--machines needs a Temporal server. ${HOW_TO_GET_TEMPORAL}`);
  if (live && loop) throw new UsageError('--live with --loop would keep spending your quota. Leave one out');
  if (repo === undefined && (ci !== undefined || ticket)) {
    throw new UsageError('--ci and --ticket are for a repository of your own. Add --repo PATH');
  }
}

async function withMachines<T>(stage: Stage, machines: number, work: () => Promise<T>): Promise<T> {
  if (machines === 0) return work();
  print(`Starting a Temporal server and ${count(machines, 'worker')}, each with its own state folder…`);
  await installSdk(() => print("Installing Temporal's packages, about 280 MB…"));
  const cluster = await Cluster.open(stage);
  try {
    await cluster.join(machines, { LO_MAX_AGENTS: String(AGENTS_PER_MACHINE) });
    return await work();
  } finally {
    await cluster.close();
  }
}

async function inTemporaryFolder(
  open: (dir: string) => Promise<Scenario>,
  work: (scenario: Scenario) => Promise<void>,
): Promise<void> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'lo-demo-')));
  let scenario: Scenario | undefined;
  try {
    scenario = await open(dir);
    await work(scenario).finally(scenario.stage.close);
  } finally {
    if (!scenario?.keepWork?.()) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

function serveViewAt(stage: Stage, port: number, token: string): string {
  stage.configure({ LO_WEB_PORT: String(port) });
  const store = Store.open(stage.stateDir);
  savedToken.write(store, token);
  store.close();
  return linkWith(token, `http://127.0.0.1:${port}`);
}

function checkServeFolder(dir: string, repositories: string[]): void {
  // The stand-ins start empty, so the state of an earlier run would not fit them; and any other .env is someone's own.
  const taken = ['.env', 'repos', 'state'].find((name) => existsSync(join(dir, name)));
  if (taken) throw new UsageError(`--serve is "${dir}", which already holds ${taken}. Name a new or empty folder`);
  if (repositories.some((repository) => `${withoutLinks(dir)}${sep}`.startsWith(`${repository}${sep}`))) {
    throw new UsageError(`--serve is "${dir}", inside your repository, which must stay unchanged. Name another folder`);
  }
}

/** As realpath, for a path that may not exist yet. */
function withoutLinks(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(withoutLinks(dirname(path)), basename(path));
}

async function serveOnly(scenario: Scenario, signalled: Promise<unknown>): Promise<void> {
  const { stage } = scenario;
  const { github, owner, teammate, outsider } = stage;
  const bot = github.addUser({ login: 'coderabbitai', bot: true, permission: 'read' });
  // Beside an App, the owner is one more person.
  const others = github.apps.length > 0 && { owner: owner.github.token };
  const people = {
    github: {
      repo: github.repo,
      repos: github.sites.map(({ repo }) => repo),
      teammate: teammate.github.token,
      outsider: outsider.token,
      bot: bot.token,
      ...others,
    },
    linear: { teammate: teammate.linear.key, agentId: stage.linear.workspace.apps[0]?.user.id },
  };
  writeFileSync(join(stage.dir, 'people.json'), `${JSON.stringify(people, null, 2)}\n`);
  print('ready');
  await signalled;
  try {
    const summary = await scenario.summarize?.();
    if (summary) print(summary.text);
  } finally {
    await stage.close();
  }
}
