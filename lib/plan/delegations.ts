// A delegated ticket joins the queue: see `whyNotTake`. These are the chores that go with that.

import type { World } from '../domain/world.ts';
import type { Chore } from './actions.ts';
import { seenKey } from './comments.ts';
import { namedByOpenPulls } from './queue.ts';
import { alreadyOpen } from './work-items.ts';

/**
 * A delegation is seen as a comment is, which ends a Stop or a park. Taking the ticket answers it. If it has a pull
 * request already, it is answered here, or the ticket would be taken again once that is closed.
 */
export function delegationChores({ remote }: World): Chore[] {
  return remote.tickets.flatMap(({ key, label, delegation }): Chore[] => {
    if (!delegation || delegation.refusal) return [];
    const { request: comment } = delegation;
    const ours = remote.pulls.find(({ origin, state }) => origin.key === key && state === 'open');
    const pr = ours?.number ?? namedByOpenPulls(remote).get(label);
    const subject = { key, label, pr: null, comment };
    const see: Chore = { ...subject, kind: 'see', once: seenKey(comment) };
    if (pr === undefined) return [see];
    return [see, { ...subject, kind: 'answer-delegation', reason: alreadyOpen(pr), once: `answer:${comment.id}` }];
  });
}
