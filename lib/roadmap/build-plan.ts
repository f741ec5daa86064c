import { ServiceError } from '../domain/errors.ts';
import { buildPhase, isFinished, type PhaseBuild } from './build-phase.ts';
import { type ExistingTicket, readExistingTickets } from './existing-tickets.ts';
import { createLabels, type Label, labelNamed, newLabel, readLabels } from './labels.ts';
import type { Planner } from './planner.ts';
import { createPlannedProject, existingProject, type Project, projectIdFor } from './projects.ts';
import type { PlannedPhase, ResolvedPlan } from './resolve-plan.ts';

/** Enough for a lost response and a brief failure. A longer outage is reported, and the caller tries again later. */
const ATTEMPTS_PER_STEP = 3;

/** The parts of the plan that are known to be in Linear. Updated after every successful write. */
export interface Progress {
  project: Project | undefined;
  labels: Label[];
  existing: Map<string, ExistingTicket>;
}

export interface PhaseFailure {
  phase: number;
  error: string;
}

interface Step {
  isDone(): boolean;
  write(): Promise<void>;
  reread(): Promise<void>;
}

/** Stops at the first phase that fails and returns it, because later phases would lack their blockers. */
export async function buildPlan(
  planner: Planner,
  plan: ResolvedPlan,
  progress: Progress,
): Promise<PhaseFailure | undefined> {
  const error = await runStep(projectAndLabelsStep(planner, plan, progress));
  if (error) return { phase: 1, error };
  for (const phase of plan.phases) {
    const error = await runStep(ticketsStep(planner, phaseBuildOf(plan, progress, phase)));
    if (error) return { phase: phase.number, error };
  }
  return undefined;
}

export function phaseBuildOf(
  { team, project, initial }: ResolvedPlan,
  progress: Progress,
  phase: PlannedPhase,
): PhaseBuild {
  return {
    tickets: phase.tickets,
    teamId: team.id,
    projectId: progress.project?.id ?? projectIdFor(team, project.name),
    labelId: (labelNamed(team, progress.labels, phase.label) ?? newLabel(team, phase.label)).id,
    initial,
    existing: progress.existing,
  };
}

function projectAndLabelsStep(planner: Planner, { team, project, phases }: ResolvedPlan, progress: Progress): Step {
  const missingLabels = (): Label[] =>
    phases.filter(({ label }) => !labelNamed(team, progress.labels, label)).map(({ label }) => newLabel(team, label));
  return {
    isDone: () => progress.project !== undefined && missingLabels().length === 0,
    async write() {
      progress.project ??= await createPlannedProject(planner, team, project);
      await createLabels(planner, team, missingLabels());
      progress.labels.push(...missingLabels());
    },
    async reread() {
      progress.project ??= await existingProject(planner, team, project.name);
      progress.labels = await readLabels(planner, team);
    },
  };
}

function ticketsStep(planner: Planner, build: PhaseBuild): Step {
  const ids = build.tickets.map((ticket) => ticket.id);
  return {
    isDone: () => build.tickets.every((ticket) => isFinished(build, ticket)),
    write: () => buildPhase(planner, build),
    async reread() {
      for (const [id, current] of await readExistingTickets(planner, ids)) build.existing.set(id, current);
    },
  };
}

/**
 * Reads Linear again before each retry: a write that seemed to fail may have been carried out, or a concurrent call
 * with the same plan may have made it. Returns the last error if the step is still not done.
 */
async function runStep(step: Step): Promise<string | undefined> {
  for (let attempts = 1; ; attempts++) {
    const failure = await failureOf(step.write);
    if (!failure) return undefined;
    if (await failureOf(step.reread)) return failure;
    if (step.isDone()) return undefined;
    if (attempts === ATTEMPTS_PER_STEP) return failure;
  }
}

async function failureOf(work: () => Promise<void>): Promise<string | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    if (error instanceof ServiceError) return error.message;
    throw error;
  }
}
