import { count, oneLine } from '../text/format.ts';
import type { ExistingTicket } from './existing-tickets.ts';
import type { PlannedPhase, PlannedTicket, ResolvedPlan } from './resolve-plan.ts';

export interface PhaseOutcome {
  number: number;
  name: string;
  label: string;
  /** The phase's tickets that are in Linear. `created` is false for one that an earlier call made. */
  issues: { key: string; identifier: string; title: string; url: string; created: boolean }[];
  /** In a dry run, the tasks that would become tickets. */
  toCreate: { key: string; title: string }[];
  /** The tasks that have no ticket, or whose ticket lacks its blockers or its final status. */
  failures: { key: string; title: string; error: string }[];
}

export interface PlanOutcome {
  status: 'complete' | 'partial' | 'dry-run';
  queued: boolean;
  team: string;
  /** Without id and URL while it does not exist. */
  project: { name: string; id: string | null; url: string | null };
  phases: PhaseOutcome[];
  notes: string[];
}

export interface PhaseState {
  /** The ids of the tickets that existed before the call. */
  before: Set<string>;
  existing: Map<string, ExistingTicket>;
  failed: { reason: string; unfinished: PlannedTicket[] } | null;
}

export function phaseOutcome(
  { tickets, ...phase }: PlannedPhase,
  { before, existing, failed }: PhaseState,
): PhaseOutcome {
  const task = ({ key, fields }: PlannedTicket): { key: string; title: string } => ({ key, title: fields.title });
  const issues = tickets.flatMap(({ id, key }) => {
    const issue = existing.get(id);
    return issue
      ? { key, identifier: issue.identifier, title: issue.title, url: issue.url, created: !before.has(id) }
      : [];
  });
  return {
    ...phase,
    issues,
    toCreate: failed ? [] : tickets.filter(({ id }) => !existing.has(id)).map(task),
    failures: failed ? failed.unfinished.map((ticket) => ({ ...task(ticket), error: failed.reason })) : [],
  };
}

/** Reports tasks that were skipped because their key belongs to an archived ticket, or to one with another title. */
export function existingTicketNotes({ phases }: ResolvedPlan, existing: Map<string, ExistingTicket>): string[] {
  return phases
    .flatMap((phase) => phase.tickets)
    .flatMap(({ id, key, fields }) => {
      const issue = existing.get(id);
      const subject = `The task "${oneLine(key)}" is already ${issue?.identifier}`;
      if (issue?.archivedAt) return `${subject}, which is archived or deleted, and was left unchanged.`;
      if (!issue || issue.title === fields.title) return [];
      return `${subject}, "${oneLine(issue.title)}", which was not rewritten. For new work, give the task a new key.`;
    });
}

/** Formats the outcome for a terminal. */
export function describeOutcome(outcome: PlanOutcome): string {
  const { project, team, phases, notes } = outcome;
  const heading = [`${oneLine(project.name)} (${team})`, project.url].filter(Boolean).join('  ');
  const closing = [...notes, summaryLine(outcome)].join('\n');
  return [heading, ...phases.map(describePhase), closing].join('\n\n');
}

function describePhase({ label, issues, toCreate, failures }: PhaseOutcome): string {
  const failed = new Set(failures.map(({ key }) => key));
  const made = new Set(issues.map(({ key }) => key));
  const remark = (key: string, created: boolean): string =>
    failed.has(key) ? ' (unfinished)' : created ? '' : ' (already there)';
  const lines = [
    ...issues.map(({ key, identifier, title, created }) => `${identifier}  ${oneLine(title)}${remark(key, created)}`),
    ...toCreate.map(({ title }) => `new  ${oneLine(title)}`),
    ...failures.filter(({ key }) => !made.has(key)).map(({ title }) => `not created  ${oneLine(title)}`),
    ...new Set(failures.map(({ error }) => `why: ${oneLine(error)}`)),
  ];
  return [oneLine(label), ...lines].join('\n  ');
}

function summaryLine({ status, queued, phases }: PlanOutcome): string {
  const issues = phases.flatMap((phase) => phase.issues);
  const created = issues.filter((issue) => issue.created).length;
  const kept = issues.length > created ? `, ${issues.length - created} already there` : '';
  const where = queued ? 'and queued' : 'in the Backlog';
  switch (status) {
    case 'dry-run': {
      const tickets = count(phases.flatMap((phase) => phase.toCreate).length, 'ticket');
      return `Dry run, nothing written: ${tickets} would be created ${where}${kept}.`;
    }
    case 'partial': {
      const tasks = count(phases.flatMap((phase) => phase.failures).length, 'task');
      return `Partial: ${tasks} unfinished. Send the same plan again to finish it; nothing will be duplicated.`;
    }
    case 'complete':
      return `Complete: ${count(created, 'ticket')} created${created > 0 ? ` ${where}` : ''}${kept}.`;
  }
}
