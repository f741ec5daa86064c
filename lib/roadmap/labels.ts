import { UsageError } from '../domain/errors.ts';
import { derivedId } from '../trackers/linear/linear.ts';
import { sameName, unknownNameError } from './names.ts';
import type { Planner } from './planner.ts';
import { readAll, withOneRetry } from './requests.ts';
import { findTeam, type Team } from './teams-and-users.ts';

export interface Label {
  id: string;
  name: string;
}

export interface PhaseInput {
  number: number;
  name: string;
}

export const PHASE_PREFIX = 'phase:';

/** The labels that an issue of this team can have: the team's own and the workspace's. */
export async function readLabels({ api }: Planner, team: Team): Promise<Label[]> {
  const filter = { isGroup: { eq: false }, or: [{ team: { id: { eq: team.id } } }, { team: { null: true } }] };
  const labels = await readAll((after) => api.sdk.issueLabels({ filter, first: 250, after }));
  return labels.map(({ id, name }) => ({ id, name }));
}

export function findLabels(team: Team, labels: Label[], references: string[]): Label[] {
  const found = references.map((reference) => {
    const label = labels.find(({ id, name }) => id === reference || sameName(name, reference));
    if (label) return label;
    const names = labels.map(({ name }) => name);
    throw unknownNameError('a label', reference, team.name, names);
  });
  return [...new Set(found)];
}

/** Returns the labels' ids. Throws if a reserved label would be added; one that the issue already has may stay. */
export function allowedLabelIds(
  { reservedLabels = [] }: Planner,
  labels: Label[],
  currentIds: string[] = [],
): string[] {
  const reserved = labels.find(
    ({ id, name }) => !currentIds.includes(id) && reservedLabels.some((one) => sameName(one, name)),
  );
  if (reserved)
    throw new UsageError(`The label "${reserved.name}" calls the orchestrator, so only a person may add it.`);
  return labels.map((label) => label.id);
}

export function phaseLabelName({ redact }: Planner, { number, name }: PhaseInput): string {
  return `${PHASE_PREFIX}${number} — ${redact(name)}`;
}

export function parsePhaseLabel(label: string): PhaseInput | undefined {
  const [, number, name] = /^phase:(\d+) — (.+)$/i.exec(label) ?? [];
  return name ? { number: Number(number), name } : undefined;
}

/** The team's label of this name. One that we created is still found after a rename, by its derived id. */
export function labelNamed(team: Team, labels: Label[], name: string): Label | undefined {
  const id = newLabel(team, name).id;
  return labels.find((label) => sameName(label.name, name)) ?? labels.find((label) => label.id === id);
}

export function newLabel(team: Team, name: string): Label {
  return { id: derivedId('label', team.id, name.toLowerCase()), name };
}

export async function createLabels({ api }: Planner, team: Team, labels: Label[]): Promise<void> {
  for (const label of labels) await api.sdk.createIssueLabel({ ...label, teamId: team.id });
}

export async function createPhase(
  planner: Planner,
  input: PhaseInput & { team?: string },
): Promise<{ label: Label; created: boolean }> {
  const team = await findTeam(planner, input.team);
  const name = phaseLabelName(planner, input);
  let created = false;
  return withOneRetry(async () => {
    const existing = labelNamed(team, await readLabels(planner, team), name);
    if (existing) return { label: existing, created };
    created = true;
    const label = newLabel(team, name);
    await createLabels(planner, team, [label]);
    return { label, created };
  });
}
