import { copyOf, originalId } from '../../../lib/trackers/linear/comments.ts';
import { acknowledge, tellTicket } from '../manners.ts';
import type { Night } from '../night.ts';
import { checkClaim, checkPark } from '../promises.ts';
import { checkMoveToReview, isSeveral, recordChoice } from '../repositories.ts';
import type { Caller } from './caller.ts';

export function trackerTwin(night: Night, { read, write }: Caller, isDesk = false) {
  const isAnswered = ({ id, answers, copyFor, copiesAnswered }) =>
    copyFor ? copiesAnswered?.includes(id) : answers > 0;
  /** `versionsOf` gives a comment, or its copies, or both. */
  const unanswered = (versionsOf) =>
    night.ticketComments
      .flatMap(versionsOf)
      .filter((comment) => !isAnswered(comment))
      .map(({ companions, ...comment }) => ({ ...comment, assignee: night.ticket(comment.key).assignee.id }));
  const commentOf = (id: string) => night.ticketComments.find((one) => one.id === originalId(id));
  const moveTo = (ticket, columnKind) => Object.assign(ticket, { columnKind, column: columnKind });
  const release = (key) => write(() => void night.claims.delete(key));
  const claimants = (key) => night.repositories.filter(({ claims }) => claims.has(key));
  const hintsOf = (keys: string[]) =>
    Object.fromEntries(
      keys.flatMap((key) => [key, night.ticket(key).hints.parent ?? key]).map((key) => [key, night.ticket(key).hints]),
    );

  function asRead({ choice, ...ticket }) {
    const claims = claimants(ticket.key).map(({ name, claims }) => [name, claims.get(ticket.key)]);
    const claim = night.claims.get(ticket.key) ?? null;
    return { ...ticket, claim, ...(isSeveral(night) && claims.length > 0 && { claims: Object.fromEntries(claims) }) };
  }

  return {
    probe: ({ openKeys, allKeys, isOwed, unroutedKeys, companions }, last) =>
      read(() => {
        const isInSight = ({ key, columnKind }) =>
          columnKind === 'ready' || openKeys.includes(key) || claimants(key).length > 0;
        const isWanted = ({ id, key, hasTrigger }) =>
          hasTrigger ||
          [...allKeys, ...unroutedKeys].includes(key) ||
          claimants(key).length > 0 ||
          last?.unanswered.some((one) => originalId(one.id) === originalId(id));
        const withCopies = (comment) => {
          const repos = new Set(companions.flatMap(({ key, repo }) => (key === comment.key ? repo : [])));
          return [comment, ...[...repos].map((repo) => copyOf(comment, repo))];
        };
        const tickets = night.tickets.filter(isInSight).map(asRead);
        const comments = unanswered(withCopies).filter(isWanted).filter(isOwed);
        const hints = isSeveral(night) ? hintsOf([...tickets, ...comments].map(({ key }) => key)) : undefined;
        return { tickets, unanswered: comments, hints, skipped: [], warnings: [] };
      }),
    read: (key, copyFor) =>
      read(() => {
        if (!night.branchNames.has(key)) night.branchNames.set(key, `work-${night.branchNames.size + 1}x`);
        return {
          ...asRead(night.ticket(key)),
          ...{ description: night.ticket(key).textDigest, labels: [], branch: night.branchNames.get(key) },
          thread: night.ticketComments.filter((comment) => comment.key === key),
          unanswered: unanswered((one) => (copyFor ? copyOf(one, copyFor) : one)).filter((one) => one.key === key),
        };
      }),
    readLinks: () => read(() => ({ attachments: [], related: [] })),
    readHints: (key) => read(() => hintsOf([key])),
    askRepository: (key) => write(() => void Object.assign(night.ticket(key), { wasAsked: true })),
    recordRepository: (key, names) => write(() => recordChoice(night, key, names)),
    claim: ({ key, assignee, claim }, alsoFor = []) =>
      write(() => {
        const ticket = night.ticket(key);
        if (isDesk) ticket.grantedTo = assignee.id;
        checkClaim(night, ticket, isDesk);
        const isShared = alsoFor.length > 0 || claim?.isShared;
        for (const { claims } of night.repositories.filter((one) => one === night || alsoFor.includes(one.name))) {
          claims.set(key, {
            since: night.now,
            ...claims.get(key),
            at: night.now,
            assignee: assignee.id,
            isShared: Boolean(isShared),
          });
        }
        moveTo(ticket, 'working');
        return night.claims.get(key).since;
      }),
    release,
    link: async ({ key, claim }) => claim && release(key),
    move: (key, to) =>
      write(() => {
        if (to === 'review' && isSeveral(night)) checkMoveToReview(night, key);
        return night.isTakenAway(key) || moveTo(night.ticket(key), to);
      }),
    say: (key, occasion) =>
      write(() => {
        if (occasion.startsWith('park:')) checkPark(night, key);
        if (occasion.startsWith('ready:')) tellTicket(night, key, occasion);
      }),
    assigneeOnGitHub: () => read(() => 1),
    answer: ({ id, key, copyFor }, text) =>
      write(() => {
        // The desk and a new pull request's agent can race for one comment. A tracker posts only the first answer.
        const comment = commentOf(id);
        night.promise(!copyFor || copyFor === night.repo, `${night.name} answered for ${copyFor}`);
        if (copyFor) comment.copiesAnswered = [...(comment.copiesAnswered ?? []), id];
        else comment.answers = 1;
        if (text.startsWith('**Parked')) night.parkAnswers.set(key, night.probes);
      }),
    react({ id, key }, reaction) {
      const comment = commentOf(id);
      if (reaction === 'acknowledged') return write(() => acknowledge(night, comment));
      night.failedInARow.delete('desk');
      for (const { failedInARow } of night.repositories) failedInARow.delete(key);
      return write(() => {});
    },
    file: (_occasion, title) => write(() => ({ label: title, url: null })),
    downloadImages: async () => [],
  };
}
