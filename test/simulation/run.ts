import assert from 'node:assert';
import { plan } from '../../lib/plan/plan.ts';
import { MINUTE } from '../plan/worlds.ts';
import { doChore } from './chores.ts';
import { fileTicket, letThingsHappen } from './events.ts';
import { Night } from './night.ts';
import { checkMorning, checkPlan, checkWorkers } from './promises.ts';
import { letWorkersWork, startWorker } from './workers.ts';

const BUSY_PROBES = 25;
/** Several times what the longest night needs to come to rest. */
const MAX_CALM_PROBES = 300;

/** Gives whether anything was done or is being done. */
function probe(night: Night, happened: Set<string>): boolean {
  // Past every wait between attempts, and past the hour that replies are counted in.
  night.world.now += night.isCalm ? 61 * MINUTE : MINUTE;
  letThingsHappen(night);
  night.world.now += 1;
  const planned = plan(night.world);
  const { jobs, chores } = planned;
  for (const { key, kind } of [...chores, ...jobs]) {
    night.diary.push(`${key} ${kind}`);
    happened.add(kind);
  }
  checkPlan(night, planned);
  for (const chore of chores) doChore(night, chore);
  checkWorkers(night);
  for (const job of jobs) startWorker(night, job);
  const isBusy = chores.length + night.workers.length > 0;
  night.world.now += 1;
  letWorkersWork(night);
  return isBusy;
}

/** Plays one night, adding the kinds of action that it saw to `happened`. Throws if a promise is broken. */
export function runNight(seed: number, happened: Set<string>): void {
  const night = new Night(seed);
  try {
    for (let more = night.below(2); more >= 0; more--) fileTicket(night);
    for (let probes = 0; probes < BUSY_PROBES; probes++) probe(night, happened);
    night.isCalm = true;
    for (let probes = 0; probe(night, happened); probes++) assert(probes < MAX_CALM_PROBES, 'it never came to rest');
    checkMorning(night);
  } catch (cause) {
    throw new Error(`Night ${seed}: ${(cause as Error).message}\n${night.diary.slice(-40).join('\n')}`, { cause });
  }
}
