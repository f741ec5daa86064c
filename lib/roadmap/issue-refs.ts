import type { LinearDocument } from '@linear/sdk';
import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { isUuid, parseIdentifier } from './names.ts';
import type { Planner } from './planner.ts';
import { batches, type Nodes } from './requests.ts';

/** Each reference adds an `or` clause, so this bounds the size of the filter. */
const REFERENCES_PER_REQUEST = 50;

export interface IssueRef {
  id: string;
  identifier: string;
  team: { id: string };
}

const REFS = `query PlanningIssueRefs($filter: IssueFilter) {
  issues(first: ${REFERENCES_PER_REQUEST}, filter: $filter, includeArchived: true) { nodes { id identifier team { id } } }
}`;

/** The filter for an identifier, URL or id; undefined if the text is none of those. */
export function referenceFilter(reference: string): LinearDocument.IssueFilter | undefined {
  if (isUuid(reference)) return { id: { eq: reference } };
  const parsed = parseIdentifier(reference);
  return parsed && { and: [{ team: { key: { eq: parsed.key } } }, { number: { eq: parsed.number } }] };
}

/** The issues that exist, by the reference that names them. A filter is used because `issue(id)` fails on a miss. */
export async function lookUpIssues({ api }: Planner, references: string[]): Promise<Map<string, IssueRef>> {
  const found = new Map<string, IssueRef>();
  for (const batch of batches([...new Set(references)].filter(referenceFilter), REFERENCES_PER_REQUEST)) {
    const { issues } = await api.request<{ issues: Nodes<IssueRef> }>(REFS, {
      filter: { or: batch.map(referenceFilter) },
    });
    for (const reference of batch) {
      const parsed = parseIdentifier(reference);
      const name = parsed ? `${parsed.key}-${parsed.number}` : reference.toLowerCase();
      const issue = issues.nodes.find(({ id, identifier }) => id === name || identifier === name);
      if (issue) found.set(reference, issue);
    }
  }
  return found;
}

export async function findIssue(planner: Planner, reference: string): Promise<IssueRef> {
  const issue = (await lookUpIssues(planner, [reference])).get(reference);
  if (!issue) throw noSuchIssue('issue', reference);
  return issue;
}

export async function findBlockerIds(planner: Planner, references: string[]): Promise<string[]> {
  const found = await lookUpIssues(planner, references);
  const missing = references.find((reference) => !found.has(reference));
  if (missing) throw noSuchIssue('a blocker', missing);
  return [...new Set([...found.values()].map((issue) => issue.id))];
}

function noSuchIssue(field: string, reference: string): UsageError {
  return new UsageError(
    `${field} is "${oneLine(reference)}", but the workspace has no such issue. Give an identifier such as ENG-12.`,
  );
}
