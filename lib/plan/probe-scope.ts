// What a probe asks the board for.
import type { RouteHints, Routing } from '../domain/routing.ts';
import type { PartialWorld, Policy, Remote } from '../domain/world.ts';
import { isOwed, type Retention, retentionOf } from './comments.ts';
import { whyNotTake } from './queue.ts';
import { routeOf } from './routing.ts';
import { isLive } from './stack.ts';

export interface ProbeScope extends Retention {
  policy: Policy;
  /** The tickets of our open pull requests, and those whose pull request is being opened. */
  openKeys: string[];
  /** Every ticket on which a comment may steer. */
  allKeys: string[];
  /** The tickets that may be waiting to be told their repository. */
  unroutedKeys?: string[];
  /** The pull requests that each get their own copy of their ticket's comments. */
  companions?: { key: string; repo: string }[];
}

type Repository = Pick<PartialWorld, 'policy' | 'local'> & { remote: Pick<Remote, 'pulls'> };
type LastBoard = Pick<Remote, 'tickets' | 'unanswered'> & { hints?: Record<string, RouteHints> };

export function probeScopeOf(repositories: Repository[], now: number, last?: LastBoard, routing?: Routing): ProbeScope {
  const first = repositories[0] as Repository;
  const pulls = repositories.flatMap(({ remote }) => remote.pulls);
  // A ticket that is being taken may have a pull request that no probe has seen yet.
  const taking = repositories.flatMap(({ local }) =>
    local.running.flatMap(({ job }) => (job.kind === 'author' ? [job.key] : [])),
  );
  // A ticket can be parked before it is claimed, and its parking comment asks for a reply all the same.
  const parked = repositories.flatMap(({ local: { records } }) =>
    Object.keys(records).filter((key) => records[key]?.hold?.kind === 'parked'),
  );
  const open = pulls.filter(isLive).map(({ origin }) => origin.key);
  return {
    policy: first.policy,
    since: retentionOf({ ...first, now }).since,
    isOwed: (comment) => repositories.some((one) => isOwed(comment, { ...one, now })),
    openKeys: [...new Set([...open, ...taking])],
    allKeys: [...new Set([...pulls.map(({ origin }) => origin.key), ...taking, ...parked])],
    unroutedKeys: last && routing ? unroutedKeys(last, routing, first.policy) : [],
    companions: pulls.flatMap(({ origin, repo }) => (origin.isCompanion ? { key: origin.key, repo } : [])),
  };
}

function unroutedKeys({ tickets, unanswered, hints = {} }: LastBoard, routing: Routing, policy: Policy): string[] {
  const wanted = tickets.filter((ticket) => !whyNotTake(ticket, policy, null));
  const keys = new Set([...wanted, ...unanswered].map(({ key }) => key));
  return [...keys].filter((key) => routeOf(key, hints, routing).names.length === 0);
}
