import type { World } from '../lib/domain/world.ts';
import { seenKey } from '../lib/plan/comments.ts';
import { folderOf } from '../lib/plan/housekeeping.ts';
import { plan } from '../lib/plan/plan.ts';
import { FRESH_RECORD } from '../lib/plan/records.ts';
import { check, draft, job, note, ready, running, ticket, ticketNote, WORK, world } from '../test/plan/worlds.ts';
import { atMost, type Figure, median, ms } from './figure.ts';

const PULLS = 50;
const TICKETS_PER_PULL = 10;
const FACTOR = 10;
const ROUNDS = 31;

/** Every list in it grows with the number of pull requests. */
function busyWorld(size: number): World {
  const numbers = (length: number): number[] => Array.from({ length }, (_, index) => index + 1);
  const pulls = numbers(size).map((number) => {
    const kinds = [
      ready({ number }),
      ready({ number, unanswered: [note(`n${number}`)] }),
      draft({ number }),
      draft({ number, markers: [WORK] }),
      draft({ number, checks: [check('failed')] }),
    ];
    return kinds[number % kinds.length] ?? draft({ number });
  });
  const tickets = numbers(size * TICKETS_PER_PULL).map((n) =>
    ticket(n, { priority: n % 5, columnKind: n <= size ? 'working' : 'ready' }),
  );
  const unanswered = numbers(size / 2).map((n) => ticketNote(n * 4, { hasTrigger: true }));
  const local = {
    running: numbers(size / 10).map((n) => running(job('review', n * 10 - 2))),
    records: Object.fromEntries(pulls.map(({ origin }) => [origin.key, FRESH_RECORD])),
    done: [...unanswered, ...pulls.flatMap((pull) => pull.unanswered)].map(seenKey),
    worktrees: pulls.map(({ branch, origin }) => ({ folder: folderOf(branch), key: origin.key, kept: false })),
  };
  // As a probe's comes from the store and the services: plain data that shares nothing.
  return JSON.parse(JSON.stringify(world({ pulls, tickets, unanswered, local })));
}

function time(given: World, times: number): number {
  const startedAt = performance.now();
  for (let done = 0; done < times; done++) plan(given);
  return (performance.now() - startedAt) / times;
}

export function scaling(): Figure[] {
  const worlds = { small: busyWorld(PULLS), large: busyWorld(PULLS * FACTOR) };
  // Both sides of a round do the same amount of work, so each pays its share of garbage collection.
  const rounds = Array.from({ length: ROUNDS }, () => ({
    small: time(worlds.small, 3 * FACTOR),
    large: time(worlds.large, 3),
  }));
  const [small, large] = [median(rounds.map((round) => round.small)), median(rounds.map((round) => round.large))];
  return [
    {
      measure: '`plan` on ten times the world',
      ...atMost(15, large / small, '×'),
      detail: `${ms(large)}, ${ms(small)}`,
    },
  ];
}
