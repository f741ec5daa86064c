// Reads what tickets say about their repositories. That is too costly for every probe, so only changes are read.
import type { RouteHints } from '../../domain/routing.ts';
import { MAX_ANCESTORS, namesInLines } from '../../plan/routing.ts';
import { among, fullLabelName, type Linear, SIGNATURE } from './linear.ts';
import { type List, OVERLAP_MS, readLists } from './lists.ts';

/** By the ticket's key. */
export type ReadHints = Record<string, RouteHints & { updatedAt: string }>;

/** How the title of the attachment starts that records a person's answer. */
const ANSWER = `${SIGNATURE} Repository: `;

const HINTS = `id identifier updatedAt description team { name key } project { name } parent { id }
  labels(first: 50) { nodes { name parent { name } } } attachments(first: 50) { nodes { title } }`;

interface HintsNode {
  id: string;
  identifier: string;
  updatedAt: string;
  description: string | null;
  team: RouteHints['team'];
  project: { name: string } | null;
  parent: { id: string } | null;
  labels: { nodes: { name: string; parent: { name: string } | null }[] };
  attachments: { nodes: { title: string }[] };
}

/** For the probe's own request: those of the known tickets that may have changed. */
export function changedHints(known: ReadHints): List {
  const latest = Object.values(known).reduce(
    (time, { updatedAt }) => Math.max(time, Date.parse(updatedAt)),
    OVERLAP_MS,
  );
  const filter = { and: [among(Object.keys(known)), { updatedAt: { gt: new Date(latest - OVERLAP_MS) } }] };
  return { field: 'issues', first: 250, maxPages: 100, select: 'id updatedAt', filter };
}

/** Of these tickets and their ancestors. Those that are `known` are not read again. */
export async function readHints(
  { api, repositories }: Linear,
  keys: string[],
  known: ReadHints = {},
): Promise<ReadHints> {
  const hints: ReadHints = {};
  let wanted = [...new Set(keys)];
  for (let depth = 0; depth <= MAX_ANCESTORS && wanted.length > 0; depth++) {
    const unread = wanted.filter((key) => !known[key]);
    const issues: List = {
      field: 'issues',
      first: 40,
      maxPages: 500,
      select: HINTS,
      filter: among(unread),
      includeArchived: true,
    };
    const nodes =
      unread.length > 0 ? (await readLists<{ issues: HintsNode[] }>(api, 'Repositories', { issues })).issues : [];
    for (const key of wanted) if (known[key]) hints[key] = known[key];
    for (const node of nodes) hints[node.id] = toHints(node, repositories?.claims ?? {});
    wanted = [...new Set(wanted.flatMap((key) => hints[key]?.parent ?? []))].filter((key) => !hints[key]);
  }
  return hints;
}

function toHints(
  { identifier, updatedAt, description, team, project, parent, labels, attachments }: HintsNode,
  served: object,
): ReadHints[string] {
  const answers = attachments.nodes.flatMap(({ title }) =>
    title.startsWith(ANSWER) ? [title.slice(ANSWER.length).split(', ')] : [],
  );
  return {
    ...{ updatedAt, team },
    label: identifier,
    labels: labels.nodes.map((label) => fullLabelName(label.name, label.parent?.name)),
    lines: namesInLines(description ?? ''),
    answer: answers.find((names) => names.every((name) => Object.hasOwn(served, name))) ?? [],
    project: project?.name ?? null,
    parent: parent?.id ?? null,
  };
}

/** The answer is kept on the ticket, where it outlives the store, and where a person can remove it. */
export async function recordAnswer({ api, claim, repositories }: Linear, key: string, names: string[]): Promise<void> {
  const { url } = repositories?.claims[names[0] ?? ''] ?? claim;
  await api.sdk.createAttachment({ issueId: key, title: ANSWER + names.join(', '), url: `${url}-repository` });
}

/** Whether Linear has a project, a label or a team of this name. A label may be given with its group. */
export async function existsInLinear(
  { api }: Linear,
  kind: 'projects' | 'labels' | 'teams',
  name: string,
): Promise<boolean> {
  const named = (value: string, field = 'name'): object => ({ [field]: { eqIgnoreCase: value } });
  const [field, type, filters] = {
    projects: ['projects', 'ProjectFilter', [named(name)]],
    labels: ['issueLabels', 'IssueLabelFilter', [named(name), named(name.slice(name.indexOf(':') + 1))]],
    teams: ['teams', 'TeamFilter', [named(name), named(name, 'key')]],
  }[kind];
  const query = `query Claimed($filter: ${type}) { found: ${field}(filter: $filter, first: 1) { nodes { id } } }`;
  const { found } = await api.request<{ found: { nodes: unknown[] } }>(query, { filter: { or: filters } });
  return found.nodes.length > 0;
}
