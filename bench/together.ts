import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Stage } from '../demo/stage.ts';
import { latestTrial } from '../lib/store/trials.ts';
import { clashOf, pairsAmong, search, unstacked } from '../test/plan/trial-searches.ts';
import { seedPull } from '../test/support/seed.ts';
import { atMost, type Figure } from './figure.ts';
import { type MeasuredGate, waitFor, withGate } from './measured-gate.ts';

const PULLS = 20;
/** The start, the end, both ends, and the middle. */
const PLACES = [
  [1, 2],
  [19, 20],
  [1, 20],
  [10, 11],
];

const runsFile = ({ dir }: Stage): string => join(dir, 'runs');

/** The base's file `clash` names two files, and the check fails if both are there. */
function moveClash({ github }: Stage, pair: number[]): string {
  const clash = pair.map((pr) => `note-${pr}`).join(' ');
  return github.commit({ branch: 'main', files: { clash }, message: 'Move the clash' });
}

function prepare(stage: Stage): void {
  stage.configure({ LO_CHECK_COMMAND: `echo >> ${runsFile(stage)}; ! ls $(cat clash)` });
  for (const { pr } of unstacked(PULLS)) seedPull(stage, `Write note ${pr}`, { files: { [`note-${pr}`]: 'A note\n' } });
}

async function countRuns({ stage, store, probe }: MeasuredGate, pair: number[]): Promise<number> {
  rmSync(runsFile(stage), { force: true });
  const base = moveClash(stage, pair);
  await probe(2);
  const { check } = await waitFor('the trial', () => {
    const trial = latestTrial.read(store);
    return trial?.base === base && trial;
  });
  if (check.state !== 'failed' || `${check.prs}` !== `${pair}`)
    throw new Error(`For ${pair}, the trial found ${JSON.stringify(check)}`);
  return readFileSync(runsFile(stage), 'utf8').length;
}

/** The search alone says where a pair costs the most. The gate then runs the real command for that place and others. */
export function together(): Promise<Figure[]> {
  const costs = pairsAmong(PULLS).map((pair) => ({ pair, runs: search(unstacked(PULLS), clashOf(pair)).runs.length }));
  const worst = costs.reduce((a, b) => (b.runs > a.runs ? b : a));
  return withGate({ prepare }, async (gate) => {
    await gate.probe(2);
    await waitFor('the first trial', () => latestTrial.read(gate.store));
    const counts: number[] = [];
    const places = [worst.pair, ...PLACES.filter((pair) => `${pair}` !== `${worst.pair}`)];
    for (const pair of places) counts.push(await countRuns(gate, pair));
    const counted = places.map((pair, index) => `${counts[index]} for ${pair.join(' and ')}`).join(', ');
    const measure = `runs of the check to find the one pair among ${PULLS} that clashes`;
    const detail = `${counted}; the search alone asks for at most ${worst.runs} in all ${costs.length} places`;
    return [{ measure, ...atMost(12, Math.max(...counts, worst.runs)), detail }];
  });
}
