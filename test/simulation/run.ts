// One night of the real probe, tick, chores and jobs, with a real store, on in-memory twins of everything else.
import { probe } from '../../gate.ts';
import { messageOf } from '../../lib/domain/errors.ts';
import { subjectOf } from '../../lib/plan/actions.ts';
import { savedOverview } from '../../lib/runners/readings.ts';
import { namesOf } from '../../lib/runners/setup.ts';
import { readLocal } from '../../lib/store/local.ts';
import { readRecord } from '../../lib/store/records.ts';
import { Store } from '../../lib/store/store.ts';
import { TaskTracker } from '../../lib/trackers/tasks/tracker.ts';
import { MINUTE, world } from '../plan/worlds.ts';
import { gateOver } from '../support/gate.ts';
import { betweenProbes, control, fileTicket, letThingsHappen } from './events.ts';
import { REVIEWER_SETTINGS } from './manners.ts';
import { Night } from './night.ts';
import { checkAnswers, checkMorning } from './promises.ts';
import { checkAlert, checkOthersWentOn, isSeveral } from './repositories.ts';
import { callerOf } from './twins/caller.ts';
import { githubTwin } from './twins/github.ts';
import { runnerTwin } from './twins/runner.ts';
import { trackerTwin } from './twins/tracker.ts';
import { workspaceTwin } from './twins/workspace.ts';

const BUSY_PROBES = 25;
/** Several times what the longest night needs to come to rest. */
const MAX_CALM_PROBES = 200;

function servicesOf(night: Night, gateConfig) {
  const anyStore = Store.peek(gateConfig.stateDir);
  function connect(home: Night, wait, job?) {
    const config = gateConfig.repositories[night.repositories.indexOf(home)];
    const store = anyStore.of(config);
    const caller = callerOf(home, wait, job);
    const board = trackerTwin(home, callerOf(home, wait, job, false), job?.kind === 'desk');
    return {
      ...{ config, store, policy: home.policy },
      identity: { firstStart: 0, repository: { login: 'robin' } },
      redact: (text) => text,
      github: githubTwin(home, caller),
      trackers: { board, tasks: new TaskTracker(store) },
      workspace: workspaceTwin(home, caller),
      readLocal: () => readLocal(store),
      lastGitHubReading() {},
      lastOverview: () => config.routing && savedOverview.read(store),
    };
  }
  const runner = runnerTwin(night, anyStore, connect);
  // People and workers do not wait for the gate to finish its tick. The repositories are probed at once, so they take turns.
  let last = Promise.resolve();
  function meanwhile() {
    last = last.then(async () => {
      letThingsHappen(night, gate, 0.25);
      if (night.mishap(0.2)) await runner.advance(0.5);
    });
    return last;
  }
  const gate = gateOver(...night.repositories.map((home) => ({ ...connect(home, meanwhile), runner })));
  return gate;
}

/** Returns whether anything was done or is being done. */
async function probeOnce(night: Night, services, happened: Set<string>): Promise<boolean> {
  // A calm step is longer than every wait between attempts, and than the hour in which replies are counted.
  night.now += night.isCalm ? 61 * MINUTE : MINUTE;
  night.probes++;
  betweenProbes(night, services);
  const before = new Map(night.repositories.flatMap(({ pulls }) => pulls.map((pull) => [pull, pull.truth.promotions])));
  const { results, unreadable } = await probe(services, (line) => night.diary.push(line));
  night.promise(!unreadable || results.length === 0, 'acted on a world that could not be read');
  for (const { action, error, skipped } of results) {
    night.promise(!error || /502|a review from stranger|its base is gone/.test(error), `an action threw: ${error}`);
    if (error || skipped) continue;
    happened.add(action.kind);
    if (action.kind === 'author' && action.repoName) happened.add(`by ${night.ticket(action.key).rule}`);
    const home = night.repositories.find(({ name }) => name === action.repoName) ?? night;
    if (action.kind === 'notify') checkAlert(night, action);
    if (action.kind === 'park' || action.kind === 'give-up') home.failedInARow.delete(subjectOf(action).key);
    if (action.kind !== 'promote') continue;
    const pull = home.pull(action.pr);
    night.promise(pull.truth.promotions > before.get(pull), 'logged a promotion that was not made');
  }
  for (const key of night.paused) {
    const holds = services.repositories.map(({ store }) => readRecord(store, key).hold?.kind);
    night.promise(
      holds.every((kind) => kind === 'paused'),
      `the pause of ${key} did not hold`,
    );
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
  const shared = world({ policy: { ...policy, stackDepth, reviewers: night.pick(REVIEWER_SETTINGS) } }).policy;
  night.byDefault = config.routing?.byDefault;
  for (const [index, own] of config.repositories.entries()) {
    const { repo } = own;
    const names = namesOf(own);
    Object.assign(index ? night.addRepository() : night, {
      repo,
      name: names.repoName,
      policy: { ...shared, repo, ...names },
    });
  }
  // Not a spy, which would record millions of calls.
  const realNow = Date.now;
  Date.now = () => night.now;
  const services = servicesOf(night, config);
  const isSound = () => night.brokenPromises.length === 0;
  const isHeldIn = (home: Night) => (key: string) => readRecord(services.store.of(home.policy), key).hold !== null;
  /** One idle probe is not rest: it may be waiting to try a job again. */
  async function comeToRest() {
    for (let probes = 0, idle = 0; idle < 2 && isSound(); probes++) {
      idle = (await probeOnce(night, services, happened)) ? 0 : idle + 1;
      night.promise(probes < MAX_CALM_PROBES, 'it never came to rest');
    }
  }
  try {
    for (let more = stackDepth > 0 || isSeveral(night) ? 2 : night.below(2); more >= 0; more--) fileTicket(night);
    // A stack takes long to build, so it gets a quiet start.
    night.isCalm = true;
    for (let probes = stackDepth > 0 ? night.below(40) : 0; probes > 0; probes--)
      await probeOnce(night, services, happened);
    night.isCalm = false;
    for (let probes = 0; probes < BUSY_PROBES && isSound(); probes++) await probeOnce(night, services, happened);
    night.isCalm = true;
    for (const key of night.paused) control(night, services, 'resume', key);
    await comeToRest();
    const gone = night.repositories.find(({ isGone }) => isGone);
    if (gone && isSound()) {
      for (const home of night.repositories) checkOthersWentOn(home, isHeldIn(home));
      gone.isGone = false;
      await comeToRest();
    }
    if (isSound()) checkAnswers(night);
    for (const home of night.repositories) if (isSound()) checkMorning(home, isHeldIn(home));
    if (!isSound()) throw new Error(night.brokenPromises[0]);
  } catch (cause) {
    throw new Error(`Night ${seed}: ${messageOf(cause)}\n${night.diary.slice(-40).join('\n')}`, { cause });
  } finally {
    Date.now = realNow;
    services.store.close();
  }
}
