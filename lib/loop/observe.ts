import type { GateConfig } from '../config/config.ts';
import { messageOf, ServiceError } from '../domain/errors.ts';
import type { Routing } from '../domain/routing.ts';
import type { Policy, Remote, World } from '../domain/world.ts';
import type { GitHubReading } from '../github/probe.ts';
import { retentionOf } from '../plan/comments.ts';
import { distribute, hostOf } from '../plan/distribute.ts';
import { probeScopeOf } from '../plan/probe-scope.ts';
import {
  boardSettings,
  gitHubSettings,
  readingUnder,
  type Saved,
  savedBoard,
  savedGitHub,
  savedOverview,
} from '../runners/readings.ts';
import type { Host } from '../runners/runner.ts';
import { namesOf } from '../runners/setup.ts';
import { lastProbe } from '../store/facts.ts';
import { readHomes } from '../store/homes.ts';
import { readLocal } from '../store/local.ts';
import type { Store } from '../store/store.ts';
import { TaskTracker } from '../trackers/tasks/tracker.ts';
import type { TrackerReading } from '../trackers/tracker.ts';
import {
  anyRepository,
  type GateServices,
  isConnected,
  runnerFor,
  type Services,
  type Unreachable,
} from './services.ts';
import { awaitHeartbeat } from './watchdog.ts';

/** One repository, before it has its part of the board. */
interface Seen extends Pick<World, 'machine' | 'machines' | 'local' | 'policy' | 'unreadable' | 'isBroken'> {
  github: Saved<GitHubReading> | undefined;
}

export interface Observation {
  /** One for each repository. */
  worlds: World[];
  /** Keeps what was read, for the next probe and for the jobs. */
  save(): void;
}

const NO_BOARD: TrackerReading = { tickets: [], unanswered: [], skipped: [], warnings: [] };

/** One look at the machine, the store, GitHub and the trackers. It writes nothing. */
export async function observe(gate: GateServices): Promise<Observation> {
  const { store, runner, config } = gate;
  const any = anyRepository(gate);
  // The store first: a job that it shows as ended has made all its writes, so the services show those too.
  const host = await runner.observe();
  const onGitHub = await Promise.all(gate.repositories.map((one) => readRepository(one, host, any)));
  const { board, unreadable } = await readBoard(any, onGitHub, config.routing);
  const seen = onGitHub.map((one) => ({ ...one, unreadable: one.unreadable ?? unreadable ?? host.problem ?? null }));
  const worlds = await worldsOf(seen, board?.reading, config.routing, store);
  function save(): void {
    for (const { policy, github } of seen) savedGitHub.write(store.of(policy), github);
    savedBoard.write(store, board);
    savedOverview.write(store, worlds[0]?.remote.overview);
  }
  return { worlds, save: () => store.transaction(save) };
}

/** The worlds of the last probe, with this machine's part read afresh. It makes no request. */
export async function rememberedWorlds(config: GateConfig, store: Store): Promise<World[] | null> {
  await awaitHeartbeat(store.stateDir);
  const { repositories, routing } = lastProbe.read(store) ?? {};
  if (!repositories) return null;
  const host = await runnerFor(config, store).observe();
  const seen = repositories.map((one) => {
    return { ...one, ...localPart(store, host, one.policy), github: savedGitHub.read(store.of(one.policy)) };
  });
  return worldsOf(seen, savedBoard.read(store)?.reading, routing, store);
}

function localPart(store: Store, host: Host, policy: Policy): Pick<Seen, 'machine' | 'machines' | 'local' | 'policy'> {
  const { machine, machines, running, folders } = host;
  const local = readLocal(store.of(policy), running, folders[policy.scope ?? '']);
  if (!machines) return { machine, policy, local };
  // Each machine has its own Claude account, so what the gate's last said is of no concern.
  return {
    machine,
    machines,
    policy,
    local: { ...local, pause: null, quota: null, homes: readHomes(store.of(policy)) },
  };
}

/** Its first request is made before anything is awaited, so that the repositories' probes share one. */
async function readRepository(repository: Services | Unreachable, host: Host, any: Services): Promise<Seen> {
  const { config } = repository;
  const saved = savedGitHub.read(any.store.of(config));
  if (!isConnected(repository)) {
    const policy = { ...any.policy, ...namesOf(config), repo: config.repo };
    return { ...localPart(any.store, host, policy), github: saved, unreadable: repository.problem, isBroken: true };
  }
  const part = localPart(any.store, host, repository.policy);
  const settings = gitHubSettings(repository);
  const last = readingUnder(settings, saved);
  try {
    const reading = await repository.github.probe(retentionOf({ ...part, now: Date.now() }), last);
    return { ...part, github: { settings, reading }, unreadable: null };
  } catch (error) {
    const isBroken = error instanceof ServiceError && error.kind !== 'temporary';
    return { ...part, github: last && saved, unreadable: any.redact(messageOf(error)), isBroken };
  }
}

/** If no repository can be read, nothing could be done about the board either. */
async function readBoard(
  any: Services,
  seen: Seen[],
  routing: Routing | undefined,
): Promise<{ board: Saved<TrackerReading> | undefined; unreadable: string | null }> {
  const known = seen.flatMap(({ github, policy }) => (github ? policy.repo : []));
  const settings = boardSettings(any, known);
  const last = readingUnder(settings, savedBoard.read(any.store));
  const stale = last && { settings, reading: last };
  if (!any.trackers.board || hostOf(seen).unreadable) return { board: stale, unreadable: null };
  try {
    const reading = await any.trackers.board.probe(probeScopeOf(seen.map(withPulls), Date.now(), last, routing), last);
    return { board: { settings, reading }, unreadable: null };
  } catch (error) {
    return { board: stale, unreadable: any.redact(messageOf(error)) };
  }
}

type OnGitHub = Pick<Remote, 'pulls' | 'otherPulls' | 'mergedByOthers' | 'bases' | 'ownBase'>;

function withPulls({ github, ...seen }: Seen): Omit<Seen, 'github'> & { remote: OnGitHub } {
  const { pulls = [], otherPulls = [], bases = [], mergedByOthers, ownBase } = github?.reading ?? {};
  return { ...seen, remote: { pulls, otherPulls, bases, mergedByOthers, ownBase } };
}

async function worldsOf(seen: Seen[], board = NO_BOARD, routing: Routing | undefined, store: Store): Promise<World[]> {
  const now = Date.now();
  const repositories = seen.map(withPulls);
  const parts = routing ? distribute(board, repositories, routing) : [board];
  return Promise.all(
    repositories.map(async (repository, index): Promise<World> => {
      const {
        tickets,
        unanswered,
        skipped,
        warnings,
        agent,
        routes,
        overview,
        allTickets,
        unrouted,
      }: Partial<Remote> & TrackerReading = parts[index] ?? NO_BOARD;
      const tasks = await new TaskTracker(store.of(repository.policy)).probe(probeScopeOf([repository], now));
      const remote: Remote = {
        ...repository.remote,
        ...{ skipped, warnings, agent, routes, overview, allTickets, unrouted },
        tickets: [...tickets, ...tasks.tickets],
        unanswered: [...unanswered, ...tasks.unanswered],
      };
      return { ...repository, now, remote };
    }),
  );
}
