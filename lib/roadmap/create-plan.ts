import { isFinished } from './build-phase.ts';
import { buildPlan, type Progress, phaseBuildOf } from './build-plan.ts';
import { readExistingTickets } from './existing-tickets.ts';
import { readLabels } from './labels.ts';
import { orderPlan, type PlanInput } from './plan-input.ts';
import { existingTicketNotes, type PlanOutcome, phaseOutcome } from './plan-outcome.ts';
import type { Planner } from './planner.ts';
import { existingProject } from './projects.ts';
import { resolvePlan } from './resolve-plan.ts';
import { findTeam } from './teams-and-users.ts';

export interface PlanOptions {
  dryRun: boolean;
  queue: boolean;
}

/**
 * Validates the whole plan, then writes the parts that are not in Linear yet. A failure before the first write is
 * thrown; a later one is reported in the outcome.
 */
export async function createPlan(planner: Planner, input: PlanInput, options: PlanOptions): Promise<PlanOutcome> {
  const { dryRun, queue } = options;
  const order = orderPlan(input);
  const team = await findTeam(planner, input.team);
  const labels = await readLabels(planner, team);
  const plan = await resolvePlan(planner, { input, order, team, labels, queue });
  const ticketIds = plan.phases.flatMap((phase) => phase.tickets.map((ticket) => ticket.id));
  const existing = await readExistingTickets(planner, ticketIds);
  const progress: Progress = { project: await existingProject(planner, team, input.project), labels, existing };
  const before = new Set(existing.keys());

  const failure = dryRun ? undefined : await buildPlan(planner, plan, progress);

  const phases = plan.phases.map((phase) => {
    const build = phaseBuildOf(plan, progress, phase);
    const unfinished = phase.tickets.filter((ticket) => !isFinished(build, ticket));
    const reason =
      failure && (phase.number > failure.phase ? `not started, as phase ${failure.phase} failed` : failure.error);
    return phaseOutcome(phase, { before, existing, failed: reason ? { reason, unfinished } : null });
  });
  const { name = input.project, id = null, url = null } = progress.project ?? {};
  return {
    status: dryRun ? 'dry-run' : failure ? 'partial' : 'complete',
    queued: queue,
    team: team.key,
    project: { name, id, url },
    phases,
    notes: [...order.notes, ...existingTicketNotes(plan, existing)],
  };
}
