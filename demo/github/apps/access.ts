// Which permission an App needs for a request to the API. Git asks for its own.
import type { User } from '../records.ts';
import type { Shared } from '../site.ts';
import { appOf, notAccessible, requirePermission } from './apps.ts';

/** By a part of the route. Every other route needs only Metadata, which every App has. */
const BY_ROUTE: [RegExp, string][] = [
  [/\/actions\//, 'actions'],
  [/\/(pulls|issues)\b/, 'pull_requests'],
  [/\/(git|contents|commits|merge)\b/, 'contents'],
];

/** What is not listed needs only Metadata, or what the field above it did. */
const BY_FIELD: Record<string, Record<string, 'read' | 'write'>> = {
  'Repository.ref': { contents: 'read' },
  'Repository.pullRequest': { pull_requests: 'read' },
  'Repository.pullRequests': { pull_requests: 'read' },
  'Commit.statusCheckRollup': { checks: 'read', statuses: 'read' },
  'Commit.checkSuites': { checks: 'read' },
  'CheckSuite.workflowRun': { actions: 'read' },
  'Mutation.markPullRequestReadyForReview': { contents: 'write' },
  'Mutation.convertPullRequestToDraft': { contents: 'write' },
  'Mutation.resolveReviewThread': { contents: 'write' },
};

export function requireAccessToRoute(host: Shared, viewer: User, template: string): void {
  if (template === 'GET /user' && appOf(host, viewer)) throw notAccessible();
  const level = template.startsWith('GET ') ? 'read' : 'write';
  for (const [part, name] of BY_ROUTE) if (part.test(template)) requirePermission(host, viewer, name, level);
}

/** `field` is such as `Repository.ref`. */
export function requireAccessToField(host: Shared, viewer: User, field: string): void {
  if (field.startsWith('Mutation.')) requirePermission(host, viewer, 'pull_requests', 'write');
  for (const [name, level] of Object.entries(BY_FIELD[field] ?? {})) requirePermission(host, viewer, name, level);
}
