import { messageOf } from '../domain/errors.ts';
import type { Pull } from '../domain/pull.ts';
import type { Local, World } from '../domain/world.ts';
import { probeGitHub } from '../github/probe.ts';
import { lastReadings, type Readings } from '../jobs/readings.ts';
import type { Services } from '../jobs/services.ts';
import { isLinearKey } from '../jobs/tickets.ts';
import { probeLinear } from '../trackers/linear/probe.ts';
import { readHere, worldOf } from './world.ts';

/** One look at the machine, the store, GitHub and Linear. It writes nothing. */
export async function observe(services: Services): Promise<{ world: World; readings: Readings }> {
  const { config, store, github, linear, policy } = services;
  // The store first: a job that it shows as ended has made all its writes, so the services show those too.
  const here = await readHere(config.stateDir, store);
  const readings = lastReadings(services, store);
  let unreadable: string | null = null;
  try {
    readings.github = await probeGitHub(github, readings.github);
    const { pulls } = readings.github;
    const openKeys = keysOf(pulls.filter(({ state }) => state === 'open'));
    const allKeys = [...keysOf(pulls), ...parkedKeys(here.local)];
    const interest = { policy, openKeys, allKeys, since: github.since() };
    if (linear) readings.linear = await probeLinear(linear, interest, readings.linear);
  } catch (error) {
    unreadable = services.redact(messageOf(error));
  }
  return { world: worldOf(here, readings, policy, unreadable), readings };
}

function keysOf(pulls: Pull[]): string[] {
  return [...new Set(pulls.map(({ origin }) => origin.key))].filter(isLinearKey);
}

/** A ticket can be parked before it is claimed, and its parking note asks for a comment all the same. */
function parkedKeys({ records }: Local): string[] {
  return Object.keys(records).filter((key) => records[key]?.hold?.kind === 'parked' && isLinearKey(key));
}
