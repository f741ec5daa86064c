// Temporal's own worker, which polls this machine's task queue.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger, Worker } from '@temporalio/worker';
import type { Config } from '../../../config/config.ts';
import { packageRoot } from '../../../config/package-root.ts';
import { digest } from '../../../text/format.ts';
import { SDK_DIR, sdk } from '../sdk.ts';
import { connectionOptions } from '../server.ts';
import type { Activities } from '../workflows.ts';

/** The gate sends no more jobs than the machine has room for, so Temporal need not limit them. */
const MAX_ACTIVITIES = 1_000;
/** A frozen machine is handed one attempt for each open poll, and each takes a timeout to be noticed. */
const ACTIVITY_POLLS = 1;

export async function createWorker(config: Config, taskQueue: string, activities: Activities): Promise<Worker> {
  const { DefaultLogger, NativeConnection, Runtime, Worker } = sdk('worker');
  // An outage makes the SDK log every failed poll. The machine says that once, in its own words.
  const logger = new DefaultLogger('ERROR', () => {});
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter: 'off', forward: {} } } });
  const codePath = join(
    config.stateDir,
    `workflows-${digest(workflowsSource() + readFileSync(join(SDK_DIR, 'package.json')))}.js`,
  );
  if (!existsSync(codePath)) await bundle(codePath, logger);
  return Worker.create({
    ...{ taskQueue, activities },
    connection: await NativeConnection.connect(connectionOptions(config)),
    namespace: config.settings.LO_TEMPORAL_NAMESPACE,
    workflowBundle: { codePath },
    maxConcurrentActivityTaskExecutions: MAX_ACTIVITIES,
    maxConcurrentActivityTaskPolls: ACTIVITY_POLLS,
    // A heartbeat that was held back would overwrite newer news of the machine.
    maxHeartbeatThrottleInterval: '100ms',
    // After a restart, the workflows of the process before must not wait long for it.
    stickyQueueScheduleToStartTimeout: '2s',
  });
}

const WORKFLOWS = join(packageRoot, 'dist', 'workflows.js');
const workflowsSource = (): string => readFileSync(WORKFLOWS, 'utf8');

/** It takes some seconds, so the result is kept. */
async function bundle(file: string, logger: Logger): Promise<void> {
  const { code } = await sdk('worker').bundleWorkflowCode({
    logger,
    workflowsPath: WORKFLOWS,
    webpackConfigHook: (given) => ({
      ...given,
      resolve: { ...given.resolve, modules: [join(SDK_DIR, 'node_modules'), 'node_modules'] },
    }),
  });
  writeFileSync(`${file}.part`, code);
  renameSync(`${file}.part`, file);
}
