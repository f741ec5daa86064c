// A ticket whose repository nothing names. It is asked for once, and nothing else happens until someone answers.
import type { TicketComment } from '../domain/comment.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { PartialWorld } from '../domain/world.ts';
import { groupBy } from '../text/group-by.ts';
import type { Chore } from './actions.ts';
import { isOwed, oldestFirst } from './comments.ts';
import { heldStep } from './decide.ts';
import { NO_PULL } from './decide-ticket.ts';
import type { Decision, Step } from './decision.ts';
import { isForDesk } from './desk.ts';
import { WHICH_REPOSITORY } from './once-keys.ts';
import { whyNotTake } from './queue.ts';
import { recordOf } from './records.ts';
import { chosenIn } from './routing.ts';

export function decideUnrouted(world: PartialWorld): Decision[] {
  const { tickets = [], unanswered = [], choices = [] } = world.remote.unrouted ?? {};
  const comments = groupBy(unanswered.filter((one) => isOwed(one, world)).sort(oldestFirst), ({ key }) => key);
  const byKey = new Map(tickets.map((ticket) => [ticket.key, ticket]));
  return [...new Set([...byKey.keys(), ...comments.keys()])].flatMap(
    (key) => decideOne(key, byKey.get(key), comments.get(key) ?? [], choices, world) ?? [],
  );
}

/** Finishes the choices that were cut off between the record and the answer. */
export function confirmChoices({ remote: { unrouted } }: PartialWorld): Chore[] {
  return (unrouted?.recorded ?? []).flatMap((comment): Chore[] => {
    const names = chosenIn(comment.body, unrouted?.choices ?? []);
    return names
      ? [{ key: comment.key, label: comment.label, pr: null, kind: 'choose-repository', comment, names }]
      : [];
  });
}

/** A ticket that is not in sight counts only while a comment on it waits for the desk. */
function decideOne(
  key: string,
  ticket: Ticket | undefined,
  comments: TicketComment[],
  choices: string[],
  world: PartialWorld,
): Decision | null {
  const forDesk = comments.find((comment) => isForDesk(comment, new Set(), world));
  const about = ticket ?? (forDesk && { ...forDesk, title: 'A question on the ticket' });
  if (!about) return null;
  const { label, title, url } = about;
  const subject = { key, label, pr: null };
  const why = world.remote.routes?.[key]?.reason ?? 'the ticket could not be read';
  const question = `Which repository is this for? I ask because ${why}. Reply with one of these names, or with several: ${choices.join(', ')}`;

  function asking(): Step {
    const alert = { event: 'blocked', ticket: label, title, url, reason: question } as const;
    const replies = comments.filter(({ place }) => place === 'ticket-comment');
    const [choice] = replies.flatMap((comment): Chore[] => {
      const names = chosenIn(comment.body, choices);
      return names ? [{ ...subject, kind: 'choose-repository', comment, names }] : [];
    });
    const unclear = replies
      .filter(({ isReplyToQuestion }) => isReplyToQuestion)
      .map((comment): Chore => ({ ...subject, kind: 'ask-repository', comment, why, choices }));
    const first: Chore[] = [
      { ...subject, kind: 'ask-repository', why, choices, once: WHICH_REPOSITORY + key },
      { ...subject, kind: 'notify', alert, once: `${WHICH_REPOSITORY}${key}:alert` },
    ];
    return {
      stage: 'blocked',
      reason: `waiting for someone to choose its repository: ${why}`,
      chores: choice ? [choice] : [...first, ...unclear],
    };
  }

  const refusal = ticket && !forDesk ? whyNotTake(ticket, world.policy, null) : null;
  const { hold } = recordOf(world.local, key);
  return {
    item: { ...subject, ...NO_PULL, repo: '', title, ticketUrl: url, skipped: [], question },
    step: refusal ? { stage: 'skipped', reason: refusal } : hold ? heldStep(hold) : asking(),
    comments: [],
    routineChores: [],
    whyUnwanted: null,
    isUnwritten: false,
  };
}
