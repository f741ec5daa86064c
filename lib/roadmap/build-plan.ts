import { ServiceError } from '../domain/errors.ts';
import type { Blueprint, PlannedPhase } from './blueprint.ts';
import { buildPhase, isFinished, type Site } from './build-phase.ts';
import { createLabels, type Label, labelNamed, newLabel, readLabels } from './labels.ts';
import type { Planner } from './planner.ts';
import { createPlannedProject, existingProject, type Project, projectIdFor } from './projects.ts';
import { readStandings, type Standing } from './standings.ts';

/** Enough to get past a lost response and a hiccup. An outage is reported, and waited out by the caller. */
const ATTEMPTS_PER_STEP = 3;

/** How much of the plan is known to be in Linear. Building keeps it current. */
export interface Progress {
  project: Project | undefined;
  labels: Label[];
  standings: Map<string, Standing>;
}

export interface Stop {
  phase: number;
  error: string;
}

interface Step {
  isDone(): boolean;
  write(): Promise<void>;
  look(): Promise<void>;
}

/** Stops at the first phase that fails, since the later ones would lack their blockers, and says which. */
export async function buildPlan(planner: Planner, blueprint: Blueprint, progress: Progress): Promise<Stop | undefined> {
  const error = await attempt(projectAndLabels(planner, blueprint, progress));
  if (error) return { phase: 1, error };
  for (const phase of blueprint.phases) {
    const error = await attempt(ticketsOf(planner, siteOf(blueprint, progress, phase)));
    if (error) return { phase: phase.number, error };
  }
  return undefined;
}

export function siteOf({ team, project, holding }: Blueprint, progress: Progress, phase: PlannedPhase): Site {
  return {
    tickets: phase.tickets,
    teamId: team.id,
    projectId: progress.project?.id ?? projectIdFor(team, project.name),
    labelId: (labelNamed(team, progress.labels, phase.label) ?? newLabel(team, phase.label)).id,
    holding,
    standings: progress.standings,
  };
}

function projectAndLabels(planner: Planner, { team, project, phases }: Blueprint, progress: Progress): Step {
  const missingLabels = (): Label[] =>
    phases.filter(({ label }) => !labelNamed(team, progress.labels, label)).map(({ label }) => newLabel(team, label));
  return {
    isDone: () => progress.project !== undefined && missingLabels().length === 0,
    async write() {
      progress.project ??= await createPlannedProject(planner, team, project);
      await createLabels(planner, team, missingLabels());
      progress.labels.push(...missingLabels());
    },
    async look() {
      progress.project ??= await existingProject(planner, team, project.name);
      progress.labels = await readLabels(planner, team);
    },
  };
}

function ticketsOf(planner: Planner, site: Site): Step {
  const ids = site.tickets.map((ticket) => ticket.id);
  return {
    isDone: () => site.tickets.every((ticket) => isFinished(site, ticket)),
    write: () => buildPhase(planner, site),
    async look() {
      for (const [id, standing] of await readStandings(planner, ids)) site.standings.set(id, standing);
    },
  };
}

/**
 * A write that failed may have happened all the same, or been done by a second call with the same plan. So every
 * failure is followed by a fresh look, and nothing is written again without one. Returns the failure that remained.
 */
async function attempt(step: Step): Promise<string | undefined> {
  for (let attempts = 1; ; attempts++) {
    const failure = await failureOf(step.write);
    if (!failure) return undefined;
    if (await failureOf(step.look)) return failure;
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
