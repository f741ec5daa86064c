import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { derivedId, fullLabelName } from '../trackers/linear/linear.ts';
import { onlyMatch, sameName, unknownNameError } from './names.ts';
import type { Planner } from './planner.ts';
import { readAll, withOneRetry } from './requests.ts';
import { findTeam, type Team } from './teams-and-users.ts';

export interface Label {
  id: string;
  name: string;
  group?: { name: string; allowsSeveral: boolean };
}

export interface PhaseInput {
  number: number;
  name: string;
}

export const PHASE_GROUP = 'phase';

/** The labels that an issue of this team can have: the team's own and the workspace's. */
export async function readLabels({ api }: Planner, team: Team): Promise<Label[]> {
  const filter = { or: [{ team: { id: { eq: team.id } } }, { team: { null: true } }] };
  const labels = await readAll((after) => api.sdk.issueLabels({ filter, first: 250, after }));
  const groups = new Map(
    labels
      .filter(({ isGroup }) => isGroup)
      .map(({ id, name, groupType }) => [id, { name, allowsSeveral: groupType === 'multiSelect' }]),
  );
  return labels
    .filter(({ isGroup }) => !isGroup)
    .map(({ id, name, parentId = '' }) => ({ id, name, group: groups.get(parentId) }));
}

const fullName = ({ name, group }: Label): string => fullLabelName(name, group?.name);

/** The group and the label in `model:sonnet` or `model/sonnet`. */
export function splitGroup(reference: string): { group: string; name: string } | undefined {
  const [, group, name] = /^([^:/]+)[:/](.+)$/.exec(reference) ?? [];
  return group && name ? { group: group.trim(), name: name.trim() } : undefined;
}

/** `currentIds` are the labels that the issue has. They decide between labels of one name in several groups. */
export function findLabels(team: Team, labels: Label[], references: string[], currentIds: string[] = []): Label[] {
  const found = [...new Set(references.map((reference) => findLabel(team, labels, reference, currentIds)))];
  const groups = found.flatMap(({ group }) => (group && !group.allowsSeveral ? [group] : []));
  const repeated = groups.find((group, index) => groups.indexOf(group) < index);
  if (!repeated) return found;
  const names = found.filter(({ group }) => group === repeated).map(({ name }) => oneLine(name));
  throw new UsageError(
    `An issue can have only one label of the group "${oneLine(repeated.name)}". Choose from: ${names.join(', ')}`,
  );
}

function findLabel(team: Team, labels: Label[], reference: string, currentIds: string[]): Label {
  const split = splitGroup(reference);
  const typed = split ? fullLabelName(split.name, split.group) : reference;
  const named = labels.filter(({ id, name }) => id === reference || sameName(name, reference));
  const label =
    named.find(({ id }) => currentIds.includes(id)) ??
    named.find(({ group }) => !group) ??
    labels.find((one) => sameName(fullName(one), typed)) ??
    onlyMatch('a label', reference, named, fullName);
  if (!label) throw unknownNameError('a label', reference, team.name, labels.map(fullName));
  return label;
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
    throw new UsageError(`The label "${reserved.name}" triggers the orchestrator, so only a person may add it.`);
  return labels.map((label) => label.id);
}

export function phaseLabelName({ redact }: Planner, { number, name }: PhaseInput): string {
  return `${PHASE_GROUP}:${number} — ${redact(name)}`;
}

export function parsePhaseLabel(label: string): PhaseInput | undefined {
  const [, number, name] = /^phase:(\d+) — (.+)$/i.exec(label) ?? [];
  return name ? { number: Number(number), name } : undefined;
}

/** The team's label of this name. One that we created is still found after a rename, by its derived id. */
export function labelNamed(team: Team, labels: Label[], name: string): Label | undefined {
  const id = newLabel(team, name).id;
  return labels.find((label) => sameName(fullName(label), name)) ?? labels.find((label) => label.id === id);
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
    if (existing) return { label: { id: existing.id, name: fullName(existing) }, created };
    created = true;
    const label = newLabel(team, name);
    await createLabels(planner, team, [label]);
    return { label, created };
  });
}
