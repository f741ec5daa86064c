import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { isUuid, sameName, unambiguous } from './names.ts';
import type { Nodes } from './pages.ts';
import type { Planner } from './planner.ts';

const USERS = 'query PlanningUsers($filter: UserFilter) { users(filter: $filter) { nodes { id email } } }';

function filterFor(reference: string): object {
  if (sameName(reference, 'me')) return { isMe: { eq: true } };
  if (isUuid(reference)) return { id: { eq: reference } };
  const same = { eqIgnoreCase: reference.replace(/^@/, '') };
  return { or: [{ displayName: same }, { name: same }, { email: same }] };
}

export async function findUserId({ api }: Planner, reference: string): Promise<string> {
  const { users } = await api.request<{ users: Nodes<{ id: string; email: string }> }>(USERS, {
    filter: filterFor(reference),
  });
  const user = unambiguous('assignee', reference, users.nodes, ({ email }) => email);
  if (user) return user.id;
  throw new UsageError(
    `assignee is "${oneLine(reference)}", but no active member is. Give a display name, full name, email or "me".`,
  );
}
