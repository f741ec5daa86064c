import { setTimeout as sleep } from 'node:timers/promises';
import type { Script } from '../demo/model/index.ts';
import { ordinary } from '../demo/script/ordinary.ts';
import { partOf } from '../demo/script/reading.ts';
import { reviewed } from '../demo/script/results.ts';
import type { Stage } from '../demo/stage.ts';
import { atMost, type Figure } from './figure.ts';
import { withGate } from './measured-gate.ts';

const PROBE_MS = 500;
/** Reached only when something is broken. */
const MAX_PROBES = 600;

const findsFault: Script = (turn) =>
  partOf(turn) === 'review' ? reviewed('Not yet.', [{ where: 'notes:1', problem: 'Too short.' }]) : ordinary(turn);

function turnsUntilReady(what: string, script: Script, limit: number): Promise<Figure> {
  const prepare = ({ linear, team, owner }: Stage): void =>
    void linear.addIssue({ team, title: 'Write a note', assignee: owner.linear });
  return withGate({ prepare, script }, async ({ stage: { github, model }, probe }) => {
    for (let probes = 0; github.pulls[0]?.isDraft !== false; probes++) {
      if (probes === MAX_PROBES) throw new Error(`Gave up waiting for ${what} to be ready`);
      await Promise.all([probe(), sleep(PROBE_MS)]);
    }
    const parts = model.turns.filter(({ calls }) => calls.length === 0).map(partOf);
    return { measure: `model turns for ${what}`, ...atMost(limit, parts.length), detail: parts.join(', ') };
  });
}

export async function turns(): Promise<Figure[]> {
  return [
    await turnsUntilReady('a clean pull request', ordinary, 2),
    await turnsUntilReady('a pull request with findings', findsFault, 4),
  ];
}
