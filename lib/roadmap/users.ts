import type { LinearDocument } from '@linear/sdk';
import { UsageError } from '../domain/errors.ts';
import { oneLine } from '../text/format.ts';
import { isUuid, sameName, unambiguous } from './names.ts';
import type { Planner } from './planner.ts';

function filterFor(reference: string): LinearDocument.UserFilter {
  if (sameName(reference, 'me')) return { isMe: { eq: true } };
  if (isUuid(reference)) return { id: { eq: reference } };
  const same = { eqIgnoreCase: reference.replace(/^@/, '') };
  return { or: [{ displayName: same }, { name: same }, { email: same }] };
}

export async function findUserId({ api }: Planner, reference: string): Promise<string> {
  const users = await api.sdk.users({ filter: filterFor(reference) });
  const user = unambiguous('assignee', reference, users.nodes, ({ email }) => email);
  if (user) return user.id;
  throw new UsageError(
    `assignee is "${oneLine(reference)}", but no active member is. Give a display name, full name, email or "me".`,
  );
}
