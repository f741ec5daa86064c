import { readText } from '../config/env-file.ts';
import { redactor } from '../config/secrets.ts';
import { UsageError } from '../domain/errors.ts';
import { createPlan } from '../roadmap/create-plan.ts';
import { parsePlan } from '../roadmap/mcp/plan-file.ts';
import { MAX_PLAN_BYTES } from '../roadmap/plan-input.ts';
import { describeOutcome } from '../roadmap/plan-outcome.ts';
import { plannerFor } from '../roadmap/planner.ts';
import { linearApiFor } from '../runners/linear-api.ts';
import { Store } from '../store/store.ts';
import { resolveBoard } from '../trackers/linear/board.ts';
import { readDirectory } from '../trackers/linear/directory.ts';
import { type Common, configure, report } from './command.ts';

interface Options extends Common {
  dryRun?: boolean;
  queue?: boolean;
}

/** What `bulk_create_plan` does, from a file. It needs neither GitHub nor a gate. */
export async function planFromFile(options: Options, file: string): Promise<void> {
  const input = parsePlan(readText(file, MAX_PLAN_BYTES));
  const config = configure(options);
  const { settings, secrets, stateDir } = config;
  const api = linearApiFor(config, Store.peek(stateDir));
  if (!api) throw new UsageError('A plan becomes Linear tickets, but LINEAR_API_KEY is not set');
  const board = resolveBoard(settings, await readDirectory(api));
  const planner = plannerFor({ api, board, redact: redactor(secrets) }, config);

  const { dryRun = false, queue = false } = options;
  const outcome = await createPlan(planner, input, { dryRun, queue });
  report(options, outcome, describeOutcome(outcome));
  if (outcome.status === 'partial') process.exitCode = 1;
}
