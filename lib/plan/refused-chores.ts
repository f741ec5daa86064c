// A chore that a service refuses for good is reported. It is not planned again until its work changes, or `retry`.

import type { UnansweredComment } from '../domain/comment.ts';
import type { Local, RefusedChore, TicketRecord } from '../domain/world.ts';
import { digest } from '../text/format.ts';
import { type Chore, DESK, describeAction } from './actions.ts';
import { NO_ATTEMPTS, recordOf } from './records.ts';
import type { WorkItem } from './work-items.ts';

/** More than one piece of work has chores, unless it has a flood of comments. */
const REFUSALS_KEPT = 100;

/** The desk's chores are each about one comment, which no change to another affects. */
export const DESK_VERSION = 'desk';

/** Changes when the work does. Our own comments are left out, as a chore may post one before it is refused. */
export function versionOf({ pull, ticket, comments }: WorkItem): string {
  const ofPull = pull && [pull.state, pull.head, pull.base, pull.draftToggles];
  const ofTicket = ticket && [ticket.column, ticket.assignee?.id, ticket.archived, ticket.textDigest];
  return digest(JSON.stringify([ofPull, ofTicket, comments.map(({ id }) => id)]));
}

function idOf(chore: Pick<Chore, 'kind' | 'pr'> & { comment?: UnansweredComment }): string {
  return [chore.kind, chore.pr, chore.comment?.id].join(':');
}

export function refusalOf(chore: Chore, { refused }: TicketRecord): RefusedChore | undefined {
  return refused.find(({ id }) => id === idOf(chore));
}

/** The refusal of the desk's last word on a comment. Nothing more can be done about that comment. */
export function refusedGiveUp(comment: UnansweredComment, local: Local): RefusedChore | undefined {
  const wanted = idOf({ kind: 'give-up', pr: null, comment });
  return recordOf(local, DESK.key).refused.find(({ id, version }) => id === wanted && version === DESK_VERSION);
}

/** The refusals that hold back the chores which one piece of work has due. */
export function standingRefusals(due: Chore[], version: string, local: Local): Map<Chore, RefusedChore> {
  return new Map(
    due.flatMap((chore) => {
      const refusal = refusalOf(chore, recordOf(local, chore.key));
      return refusal?.version === version ? [[chore, refusal] as const] : [];
    }),
  );
}

export function withoutRefusal(record: TicketRecord, chore: Chore): Pick<TicketRecord, 'refused'> {
  return { refused: record.refused.filter(({ id }) => id !== idOf(chore)) };
}

export function afterRefusal(
  record: TicketRecord,
  chore: Chore,
  version: string,
  error: string,
): Partial<TicketRecord> {
  const refusal = { id: idOf(chore), version, text: `could not ${describeAction(chore)}: ${error}` };
  const refused = [...withoutRefusal(record, chore).refused, refusal].slice(-REFUSALS_KEPT);
  // The desk's attempts were spent on that comment, and the next one gets its own.
  return chore.kind === 'give-up' ? { ...NO_ATTEMPTS, refused } : { refused };
}
