import { existsSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { Cluster } from '../../demo/machines.ts';
import { HOW_TO_GET_TEMPORAL, hasTemporal } from '../../demo/temporal.ts';
import { layoutOf } from '../../lib/config/layout.ts';
import { installSdk } from '../../lib/runners/temporal/sdk.ts';
import { endEverything, type Night } from './night.ts';

/** Tests that need Temporal's server are skipped without it, except in CI, where a skip would hide them. */
export const canTestMachines: boolean = hasTemporal();

if (!canTestMachines) {
  if (process.env.CI === 'true') throw new Error(`No Temporal server was found. ${HOW_TO_GET_TEMPORAL}`);
  console.warn(`No Temporal server was found: the tests of several machines are skipped. ${HOW_TO_GET_TEMPORAL}`);
}

/** A real server for a night, with no machine yet. */
export async function clusterFor(stage: Night) {
  await installSdk(() => {});
  const cluster = await Cluster.open(stage);
  onTestFinished(async ({ task }) => {
    await cluster.close('SIGKILL');
    for (const { name, stateDir } of cluster.machines) {
      const { log } = layoutOf(stateDir);
      if (task.result?.state === 'fail' && existsSync(log)) console.error(name, readFileSync(log, 'utf8'));
      await endEverything(stateDir);
    }
  });
  return cluster;
}
