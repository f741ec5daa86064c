import { drawBlueprint } from './blueprint.ts';
import { isFinished } from './build-phase.ts';
import { buildPlan, type Progress, siteOf } from './build-plan.ts';
import { readLabels } from './labels.ts';
import type { PlanInput } from './plan-input.ts';
import { orderPlan } from './plan-order.ts';
import { existingTicketNotes, type PlanOutcome, phaseOutcome } from './plan-outcome.ts';
import type { Planner } from './planner.ts';
import { existingProject } from './projects.ts';
import { readStandings } from './standings.ts';
import { findTeam } from './teams.ts';

export interface PlanOptions {
  dryRun: boolean;
  queue: boolean;
}

/**
 * Checks the whole plan, then writes whatever Linear lacks of it. Until the first write, a failure is thrown;
 * from then on it is part of the outcome.
 */
export async function createPlan(planner: Planner, input: PlanInput, options: PlanOptions): Promise<PlanOutcome> {
  const { dryRun, queue } = options;
  const order = orderPlan(input);
  const team = await findTeam(planner, input.team);
  const labels = await readLabels(planner, team);
  const blueprint = await drawBlueprint(planner, { input, order, team, labels, queue });
  const ticketIds = blueprint.phases.flatMap((phase) => phase.tickets.map((ticket) => ticket.id));
  const standings = await readStandings(planner, ticketIds);
  const progress: Progress = { project: await existingProject(planner, team, input.project), labels, standings };
  const before = new Set(standings.keys());

  const stop = dryRun ? undefined : await buildPlan(planner, blueprint, progress);

  const phases = blueprint.phases.map((phase) => {
    const site = siteOf(blueprint, progress, phase);
    const unfinished = phase.tickets.filter((ticket) => !isFinished(site, ticket));
    const reason = stop && (phase.number > stop.phase ? `not started, as phase ${stop.phase} failed` : stop.error);
    return phaseOutcome(phase, { before, standings, failed: reason ? { reason, unfinished } : null });
  });
  const { name = input.project, id = null, url = null } = progress.project ?? {};
  return {
    status: dryRun ? 'dry-run' : stop ? 'partial' : 'complete',
    queued: queue,
    team: team.key,
    project: { name, id, url },
    phases,
    notes: [...order.notes, ...existingTicketNotes(blueprint, standings)],
  };
}
