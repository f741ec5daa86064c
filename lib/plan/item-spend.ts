import type { Pull } from '../domain/pull.ts';
import type { JobCost } from '../domain/stats.ts';
import type { BoardItem } from './decision.ts';
import { isJobFor } from './stats.ts';

type Spent = Pick<JobCost, 'key' | 'pr' | 'startedAt' | 'endedAt'>;

/**
 * The jobs that count towards one line of the board. A ticket with several pull requests has several lines, and each job
 * counts on one of them: that of its own pull request, or else the ticket's last.
 */
export function jobsCountedOn<T extends Spent>(item: BoardItem, items: BoardItem[], pulls: Pull[], jobs: T[]): T[] {
  const own = pulls.filter(({ origin }) => origin.key === item.key);
  const last = items.findLast(({ key }) => key === item.key);
  return jobs.filter((job) => {
    if (job.key !== item.key) return false;
    const pull = own.find(({ number, createdAt, closedAt }) => isJobFor(job, { pr: number, createdAt, closedAt }));
    return pull ? pull.number === item.pr : item === last;
  });
}
