// One night of the real probe, tick, chores and jobs, with a real store, on in-memory twins of everything else.
import { probe } from '../../gate.ts';
import { messageOf } from '../../lib/domain/errors.ts';
import { subjectOf } from '../../lib/plan/actions.ts';
import { readLocal } from '../../lib/store/local.ts';
import { readRecord } from '../../lib/store/records.ts';
import { Store } from '../../lib/store/store.ts';
import { TaskTracker } from '../../lib/trackers/tasks/tracker.ts';
import { MINUTE, world } from '../plan/worlds.ts';
import { gateOver } from '../support/gate.ts';
import { betweenProbes, control, fileTicket, letThingsHappen } from './events.ts';
import { REVIEWER_SETTINGS } from './manners.ts';
import { Night } from './night.ts';
import { checkMorning } from './promises.ts';
import { callerOf } from './twins/caller.ts';
import { githubTwin } from './twins/github.ts';
import { runnerTwin } from './twins/runner.ts';
import { trackerTwin } from './twins/tracker.ts';
import { workspaceTwin } from './twins/workspace.ts';

const BUSY_PROBES = 25;
/** Several times what the longest night needs to come to rest. */
const MAX_CALM_PROBES = 200;

function servicesOf(night: Night, config) {
  const store = Store.peek(config.stateDir);
  const connect = (caller, isDesk = false) => ({
    ...{
      config,
      store,
      policy: night.policy,
      identity: { firstStart: 0, repository: { login: 'robin' } },
      redact: (text) => text,
    },
    github: githubTwin(night, caller),
    trackers: { board: trackerTwin(night, caller, isDesk), tasks: new TaskTracker(store) },
    workspace: workspaceTwin(night, caller),
    readLocal: () => readLocal(store),
    lastGitHubReading() {},
    lastOverview() {},
  });
  const runner = runnerTwin(night, store, connect);
  // People and workers do not wait for the gate to finish its tick.
  async function meanwhile() {
    letThingsHappen(night, services, 0.25);
    if (night.mishap(0.2)) await runner.advance(0.5);
  }
  const services = { ...connect(callerOf(night, meanwhile)), runner };
  return services;
}

/** Returns whether anything was done or is being done. */
async function probeOnce(night: Night, services, happened: Set<string>): Promise<boolean> {
  // A calm step is longer than every wait between attempts, and than the hour in which replies are counted.
  night.now += night.isCalm ? 61 * MINUTE : MINUTE;
  night.probes++;
  betweenProbes(night, services);
  const before = night.pulls.map(({ truth }) => truth.promotions);
  const { results, unreadable } = await probe(gateOver(services), (line) => night.diary.push(line));
  night.promise(!unreadable || results.length === 0, 'acted on a world that could not be read');
  for (const { action, error, skipped } of results) {
    night.promise(!error || /502|not ask stranger|its base is gone/.test(error), `an action threw: ${error}`);
    if (error || skipped) continue;
    happened.add(action.kind);
    if (action.kind === 'park' || action.kind === 'give-up') night.failedInARow.delete(subjectOf(action).key);
    if (action.kind !== 'promote') continue;
    night.promise(
      night.pull(action.pr).truth.promotions > before[action.pr - 1],
      'logged a promotion that was not made',
    );
  }
  for (const key of night.paused) {
    night.promise(readRecord(services.store, key).hold?.kind === 'paused', `the pause of ${key} did not hold`);
  }
  const isBusy = results.length + services.runner.workers.size > 0;
  await services.runner.advance(0.12);
  return isBusy;
}

/** Plays one night, adding the kinds of action that it saw to `happened`. Throws if a promise is broken. */
export async function runNight(seed: number, config, happened: Set<string>): Promise<void> {
  const night = new Night(seed);
  // An alert starts a shell, so only some nights send them.
  const policy = { maxAgents: 1 + night.below(4), notifies: seed % 25 === 0, repliesPerHour: 3, runsChecks: true };
  const stackDepth = seed % 3 === 0 ? 1 + night.below(3) : 0;
  night.policy = world({ policy: { ...policy, stackDepth, reviewers: night.pick(REVIEWER_SETTINGS) } }).policy;
  // Not a spy, which would record millions of calls.
  const realNow = Date.now;
  Date.now = () => night.now;
  const services = servicesOf(night, config);
  const isSound = () => night.brokenPromises.length === 0;
  try {
    for (let more = stackDepth > 0 ? 2 : night.below(2); more >= 0; more--) fileTicket(night);
    // A stack takes long to build, so it gets a quiet start.
    night.isCalm = true;
    for (let probes = stackDepth > 0 ? night.below(40) : 0; probes > 0; probes--)
      await probeOnce(night, services, happened);
    night.isCalm = false;
    for (let probes = 0; probes < BUSY_PROBES && isSound(); probes++) await probeOnce(night, services, happened);
    night.isCalm = true;
    for (const key of night.paused) control(night, services, 'resume', key);
    // One idle probe is not rest: it may be waiting to try a job again.
    for (let probes = 0, idle = 0; idle < 2 && isSound(); probes++) {
      idle = (await probeOnce(night, services, happened)) ? 0 : idle + 1;
      night.promise(probes < MAX_CALM_PROBES, 'it never came to rest');
    }
    if (isSound()) checkMorning(night, (key) => readRecord(services.store, key).hold !== null);
    if (!isSound()) throw new Error(night.brokenPromises[0]);
  } catch (cause) {
    throw new Error(`Night ${seed}: ${messageOf(cause)}\n${night.diary.slice(-40).join('\n')}`, { cause });
  } finally {
    Date.now = realNow;
    services.store.close();
  }
}
