import { acknowledge, tellTicket } from '../manners.ts';
import type { Night } from '../night.ts';
import { checkClaim, checkPark } from '../promises.ts';
import type { Caller } from './caller.ts';

export function trackerTwin(night: Night, { read, write }: Caller, isDesk = false) {
  const unanswered = () =>
    night.ticketComments
      .filter(({ answers }) => answers === 0)
      .map((comment) => ({ ...comment, assignee: night.ticket(comment.key).assignee.id }));
  const moveTo = (ticket, columnKind) => Object.assign(ticket, { columnKind, column: columnKind });
  const release = (key) => write(() => void Object.assign(night.ticket(key), { claim: null }));

  return {
    probe: ({ openKeys, allKeys, isOwed }, last) =>
      read(() => {
        const isInSight = (one) => one.columnKind === 'ready' || openKeys.includes(one.key) || one.claim;
        const isWanted = ({ id, key, hasTrigger }) =>
          hasTrigger ||
          allKeys.includes(key) ||
          night.ticket(key).claim ||
          last?.unanswered.some((one) => one.id === id);
        const tickets = night.tickets.filter(isInSight).map((ticket) => ({ ...ticket }));
        return { tickets, unanswered: unanswered().filter(isWanted).filter(isOwed), skipped: [], warnings: [] };
      }),
    read: (key) =>
      read(() => ({
        ...night.ticket(key),
        ...{ description: night.ticket(key).textDigest, labels: [], branch: key.toLowerCase() },
        thread: night.ticketComments.filter((comment) => comment.key === key),
        unanswered: unanswered().filter((comment) => comment.key === key),
      })),
    readLinks: () => read(() => ({ attachments: [], related: [] })),
    claim: ({ key, assignee }) =>
      write(() => {
        const ticket = night.ticket(key);
        if (isDesk) ticket.grantedTo = assignee.id;
        checkClaim(night, ticket, isDesk);
        ticket.claim = { at: night.now, ...ticket.claim, assignee: assignee.id };
        return moveTo(ticket, 'working').claim.at;
      }),
    release,
    link: async ({ key, claim }) => claim && release(key),
    move: (key, to) => write(() => night.isTakenAway(key) || moveTo(night.ticket(key), to)),
    say: (key, occasion) =>
      write(() => {
        if (occasion.startsWith('park:')) checkPark(night, key);
        if (occasion.startsWith('ready:')) tellTicket(night, key, occasion);
      }),
    assigneeOnGitHub: () => read(() => 1),
    answer: ({ id, key }, text) =>
      write(() => {
        // The desk and a new pull request's agent can race for one comment. A tracker posts only the first answer.
        night.ticketComments.find((one) => one.id === id).answers = 1;
        if (text.startsWith('**Parked')) night.parkAnswers.set(key, night.probes);
      }),
    react({ id, key }, reaction) {
      const comment = night.ticketComments.find((one) => one.id === id);
      if (reaction === 'acknowledged') return write(() => acknowledge(night, comment));
      for (const one of [key, 'desk']) night.failedInARow.delete(one);
      return write(() => {});
    },
    file: (_occasion, title) => write(() => ({ label: title, url: null })),
    downloadImages: async () => [],
  };
}
