// Shares out what a probe read on the board among several repositories.
import type { TicketComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import type { Overview, Route, Routing } from '../domain/routing.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { PartialWorld, Remote } from '../domain/world.ts';
import { groupBy } from '../text/group-by.ts';
import { copyId, summaryOf } from './companions.ts';
import { namedByOpenPulls } from './queue.ts';
import { chosenIn, isStated, routeOf } from './routing.ts';
import { isLive } from './stack.ts';
import { isInReach } from './work-items.ts';

export type BoardPart = Pick<Remote, 'tickets' | 'unanswered' | 'skipped' | 'warnings' | 'agent'>;

interface Board extends BoardPart {
  hints?: Parameters<typeof routeOf>[1];
}

/** A repository with its pull requests, before it has any ticket. */
interface Repository extends Pick<PartialWorld, 'policy' | 'local'> {
  remote: Pick<Remote, 'pulls' | 'otherPulls' | 'mergedByOthers'>;
  unreadable: string | null;
}

type Part = BoardPart & Pick<Remote, 'routes' | 'overview' | 'allTickets' | 'unrouted'>;

const nameOf = ({ policy }: Repository): string => policy.repoName ?? '';

/** The repository that looks after what belongs to none: the first that works, or else has no fault of its own. */
export function hostOf<T extends { unreadable: string | null; isBroken?: boolean }>(all: T[]): T {
  return (all.find(({ unreadable }) => !unreadable) ?? all.find(({ isBroken }) => !isBroken) ?? all[0]) as T;
}

/** Returns each repository's part, in their order. A ticket that names two is in both. */
export function distribute(board: Board, all: Repository[], routing: Routing): Part[] {
  const { tickets, unanswered, skipped, agent, hints = {} } = board;
  const routes = Object.fromEntries(Object.keys(hints).map((key) => [key, routeOf(key, hints, routing)]));
  const byKey = new Map(tickets.map((ticket) => [ticket.key, ticket]));
  const pulls = groupBy(
    all.flatMap((repository) => repository.remote.pulls.map((pull) => ({ pull, repository }))),
    ({ pull }) => pull.origin.key,
  );
  const homesOf = (key: string): string[] => {
    const withPull = pulls.get(key)?.flatMap(({ pull, repository }) => (isLive(pull) ? nameOf(repository) : [])) ?? [];
    return homes([...withPull, ...Object.keys(byKey.get(key)?.claims ?? {})], routes[key]);
  };
  const host = nameOf(hostOf(all));
  const leadOf = (key: string): string => homesOf(key)[0] ?? nameOf(pulls.get(key)?.at(-1)?.repository ?? hostOf(all));
  const homeOfComment = (comment: TicketComment): string | undefined => {
    const reached = (pulls.get(comment.key) ?? []).filter(({ pull, repository }) =>
      comment.copyFor
        ? comment.copyFor === pull.repo
        : isInReach(comment, pull, byKey.get(comment.key), repository.policy),
    );
    const steered = reached.find(({ pull }) => !pull.origin.isCompanion) ?? reached[0];
    return steered ? nameOf(steered.repository) : homesOf(comment.key)[0];
  };

  const ticketsAt = groupBy(
    tickets.flatMap((ticket) => homesOf(ticket.key).map((name) => ({ name, ticket }))),
    ({ name }) => name,
  );
  // A comment that only companions have answered stays unanswered itself, and must not fall to the desk once they stop.
  const waiting = new Set(unanswered.map(({ id }) => id));
  const isAnsweredInCopy = (comment: TicketComment): boolean => {
    const ours = (pulls.get(comment.key) ?? []).map(({ pull }) => pull);
    const earlier = ours.filter(({ origin }) => origin.since < comment.createdAt);
    const hasOwnReader = earlier.some((pull) => isLive(pull) && !pull.origin.isCompanion);
    const hasAnswer = earlier.some(({ origin, repo }) => origin.isCompanion && !waiting.has(copyId(comment.id, repo)));
    return comment.place === 'ticket-comment' && !comment.copyFor && hasAnswer && !hasOwnReader;
  };
  const choices = all.map(nameOf);
  const isRecordedChoice = ({ key, body, isReplyToQuestion, copyFor }: TicketComment): boolean =>
    Boolean(isReplyToQuestion && !copyFor) && chosenIn(body, choices)?.join() === (hints[key]?.answer.join() ?? '');
  const commentsAt = groupBy(
    unanswered.filter((one) => !isRecordedChoice(one) && !isAnsweredInCopy(one)),
    homeOfComment,
  );
  const unrouted = {
    tickets: tickets.filter(({ key }) => homesOf(key).length === 0).map((ticket) => ({ ...ticket, claim: null })),
    unanswered: commentsAt.get(undefined) ?? [],
    recorded: unanswered.filter(isRecordedChoice),
    choices,
  };
  const shared = { routes, overview: overviewOf(all, tickets), allTickets: tickets };
  return all.map(nameOf).map((name): Part => {
    const isHere = ({ key }: { key: string }): boolean => homesOf(key).includes(name) || leadOf(key) === name;
    return {
      ...shared,
      tickets: (ticketsAt.get(name) ?? []).map(({ ticket }) => ({ ...ticket, claim: ticket.claims?.[name] ?? null })),
      unanswered: commentsAt.get(name) ?? [],
      skipped: skipped.filter(isHere),
      agent: agent && {
        stops: agent.stops.filter(isHere),
        panels: agent.panels?.filter(({ key }) => leadOf(key) === name) ?? null,
        shownElsewhere: (ticketsAt.get(name) ?? []).flatMap(({ ticket: { key } }) => (leadOf(key) === name ? [] : key)),
      },
      warnings: name === host ? board.warnings : [],
      ...(name === host && { unrouted }),
    };
  });
}

/** Work that has begun stays where it is, whatever a claim or the default would say now. */
function homes(underWay: string[], route: Route | undefined): string[] {
  const routed = route && (underWay.length === 0 || isStated(route)) ? route.names : [];
  return [...new Set([...underWay, ...routed])];
}

function overviewOf(all: Repository[], tickets: Ticket[]): Overview {
  const claimed = tickets.flatMap(({ key, label, claims = {} }) =>
    Object.keys(claims).map((repoName) => ({ repoName, key, label })),
  );
  // GitHub is read before Linear, so a claim can be gone while its pull request is not seen yet.
  const taking = all.flatMap((repository) =>
    repository.local.running.flatMap(({ job }) =>
      job.kind === 'author' && job.pr === null ? { repoName: nameOf(repository), key: job.key, label: job.label } : [],
    ),
  );
  const summaries = (repository: Repository): Overview['pulls'] =>
    repository.remote.pulls.map((pull: Pull) => summaryOf(pull, repository.remote.pulls, nameOf(repository)));
  const named = new Set(all.flatMap(({ remote }) => [...namedByOpenPulls(remote).keys()]));
  const merged = all.flatMap(({ remote }) => Object.keys(remote.mergedByOthers ?? {}));
  return {
    pulls: all.flatMap(summaries),
    mergedByOthers: merged.filter((label) => !named.has(label)),
    unread: all.filter(({ unreadable }) => unreadable).map(nameOf),
    starting: [...claimed, ...taking],
  };
}
