// Stop in Linear's agent panel, and a delegation that is taken back, do what `cancel` does.

import type { TicketComment } from '../domain/comment.ts';
import type { Hold, TicketRecord, World } from '../domain/world.ts';
import { type Chore, isWorkJob } from './actions.ts';
import { oldestFirst } from './comments.ts';
import { recordOf } from './records.ts';
import { workItemsOf } from './work-items.ts';

type StopChore = Extract<Chore, { kind: 'obey-stop' }>;

/** Dismissing a session also takes the delegation back, and may send a Stop. Those are one request. */
const SAME_STOP_MS = 5_000;

/** A chore for each request to stop, and the world as it will be once they are done, so that nothing starts meanwhile. */
export function obeyStops(read: World): { world: World; chores: Chore[] } {
  const { remote, local } = read;
  const stops = (remote.agent?.stops ?? []).toSorted(oldestFirst);
  if (stops.length === 0) return { world: read, chores: [] };
  const { items, leftOver } = workItemsOf(read);

  const chores = stops.map((stop, index): StopChore => {
    const { key, label, createdAt } = stop;
    const work = items.filter((item) => item.work.key === key);
    const isWanted = work.some((item) => (item.pull ? item.pull.state === 'open' : !item.refusal));
    const forDesk = leftOver.filter((one) => one.key === key && one.place === 'ticket-comment' && one.hasTrigger);
    const delegations = work.flatMap(({ ticket }) =>
      ticket?.delegation?.refusal === null ? [ticket.delegation.request] : [],
    );
    const requests = [...work.flatMap(({ comments }) => comments), ...forDesk, ...delegations];
    const isOvertaken = requests.some((one) => one.createdAt > createdAt);
    const dropped = forDesk.filter((one) => one.createdAt <= createdAt);
    const jobs = local.running.filter(({ job }) =>
      job.kind === 'desk' ? dropped.some(({ id }) => id === job.comment.id) : isWorkJob(job) && job.key === key,
    );
    const holds = isWanted && !isOvertaken;
    const isRepeat = stops.slice(0, index).some((one) => one.key === key && createdAt - one.createdAt < SAME_STOP_MS);
    return {
      ...{ key, label, pr: null, kind: 'obey-stop', stop, once: `stop:${stop.id}` },
      holds,
      jobIds: jobs.map(({ id }) => id),
      toAnswer: [...dropped, ...(!isRepeat && (holds || dropped.length === 0) ? [stop] : [])],
    };
  });

  const due = chores.filter(({ once }) => !local.done.includes(once as string));
  const records = { ...local.records };
  for (const { key, stop } of due.filter(({ holds }) => holds)) {
    records[key] = { ...recordOf(local, key), ...afterStop(recordOf(local, key), stop) };
  }
  const answered = due.flatMap(({ toAnswer }) => toAnswer);
  const unanswered = remote.unanswered.filter((comment) => !answered.includes(comment));
  return { world: { ...read, remote: { ...remote, unanswered }, local: { ...local, records } }, chores };
}

/** The operator's own hold stays. */
export function afterStop({ hold }: TicketRecord, { author, createdAt }: TicketComment): { hold: Hold } {
  return { hold: hold && hold.kind !== 'parked' ? hold : { kind: 'cancelled', at: createdAt, by: author } };
}
