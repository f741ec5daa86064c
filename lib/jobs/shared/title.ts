import { isOurTitle } from '../../github/title.ts';
import { TITLE_LIMIT, titleFrom } from '../../plan/messages.ts';
import { oneLine } from '../../text/format.ts';
import type { ChangeAssignment } from './assignment.ts';
import type { JobContext } from './context.ts';
import type { ChangeResult } from './results.ts';

/** Gives the pull request the agent's title, unless a person has given it one. */
export async function setTitle(
  { github }: JobContext,
  assignment: ChangeAssignment,
  { title, isTitleOnly }: ChangeResult,
): Promise<void> {
  if (!title?.trim()) return;
  const { label, conventions } = assignment.authorship;
  // The check may have objected to the label itself. Linear still finds it in the branch's name.
  const text = isTitleOnly ? title : titleFrom(title, label, conventions);
  await github.retitle(assignment.pull.number, text, earlierTitle(assignment));
}

export function hasPersonsTitle(assignment: ChangeAssignment): boolean {
  return !isOurTitle({ title: assignment.pull.title, body: assignment.body }, earlierTitle(assignment));
}

/** What earlier releases called every pull request. */
function earlierTitle({ ticket }: ChangeAssignment): string | null {
  return ticket && oneLine(`${ticket.label}: ${ticket.title}`, TITLE_LIMIT);
}
