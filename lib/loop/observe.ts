import type { Config } from '../config/config.ts';
import { messageOf } from '../domain/errors.ts';
import type { Policy, Remote, World } from '../domain/world.ts';
import { retentionOf } from '../plan/comments.ts';
import { isLive } from '../plan/stack.ts';
import { lastReadings, type Readings, savedReadings } from '../runners/readings.ts';
import type { Runner } from '../runners/runner.ts';
import { lastProbe } from '../store/facts.ts';
import { readLocal } from '../store/local.ts';
import type { Store } from '../store/store.ts';
import { TaskTracker } from '../trackers/tasks/tracker.ts';
import type { ProbeScope, Tracker } from '../trackers/tracker.ts';
import { runnerFor, type Services } from './services.ts';
import { awaitHeartbeat } from './watchdog.ts';

/** The half of the world that takes no request to read. */
type LocalState = Pick<World, 'machine' | 'local' | 'policy'>;

/** One look at the machine, the store, GitHub and the trackers. It writes nothing. */
export async function observe(services: Services): Promise<{ world: World; readings: Readings }> {
  const { store, runner, github, trackers, policy } = services;
  // The store first: a job that it shows as ended has made all its writes, so the services show those too.
  const state = await readLocalState(store, runner, policy);
  const readings = lastReadings(services, store);
  let unreadable: string | null = null;
  try {
    readings.github = await github.probe(retentionOf({ ...state, now: Date.now() }), readings.github);
    readings.board = await trackers.board?.probe(scopeOf(state, readings), readings.board);
  } catch (error) {
    unreadable = services.redact(messageOf(error));
  }
  return { world: await worldOf(state, readings, trackers.tasks, unreadable), readings };
}

/** The world of the last probe, with this machine's part read afresh. It makes no request. */
export async function rememberedWorld(config: Config, store: Store): Promise<World | null> {
  await awaitHeartbeat(store.stateDir);
  const probe = lastProbe.read(store);
  if (!probe) return null;
  const state = await readLocalState(store, runnerFor(config, store), probe.policy);
  const readings = savedReadings.read(store);
  return readings ? worldOf(state, readings, new TaskTracker(store), probe.unreadable) : null;
}

async function readLocalState(store: Store, runner: Runner, policy: Policy): Promise<LocalState> {
  const { machine, running, folders } = await runner.observe();
  return { machine, policy, local: readLocal(store, running, folders) };
}

function scopeOf({ policy, local }: LocalState, { github }: Readings): ProbeScope {
  const pulls = github?.pulls ?? [];
  // A ticket that is being taken may have a pull request that no probe has seen yet.
  const taking = local.running.flatMap(({ job }) => (job.kind === 'author' ? [job.key] : []));
  // A ticket can be parked before it is claimed, and its parking comment asks for a reply all the same.
  const parked = Object.keys(local.records).filter((key) => local.records[key]?.hold?.kind === 'parked');
  const open = pulls.filter(isLive).map(({ origin }) => origin.key);
  return {
    ...retentionOf({ policy, local, now: Date.now() }),
    policy,
    openKeys: [...new Set([...open, ...taking])],
    allKeys: [...new Set([...pulls.map(({ origin }) => origin.key), ...taking, ...parked])],
  };
}

async function worldOf(
  state: LocalState,
  readings: Readings,
  tasks: Tracker,
  unreadable: string | null,
): Promise<World> {
  const { github, board } = readings;
  const tracked = [...(board ? [board] : []), await tasks.probe(scopeOf(state, readings))];
  const remote: Remote = {
    pulls: github?.pulls ?? [],
    otherPulls: github?.otherPulls ?? [],
    mergedByOthers: github?.mergedByOthers,
    bases: github?.bases ?? [],
    ownBase: github?.ownBase,
    tickets: tracked.flatMap(({ tickets }) => tickets),
    unanswered: tracked.flatMap(({ unanswered }) => unanswered),
    skipped: tracked.flatMap(({ skipped }) => skipped),
    warnings: tracked.flatMap(({ warnings }) => warnings),
    agent: board?.agent,
  };
  return { ...state, now: Date.now(), remote, unreadable };
}
