// What a person means by ENG-12, #12 or api#12.
import { UsageError } from '../domain/errors.ts';
import type { Subject } from '../domain/job.ts';
import { oneLine } from '../text/format.ts';
import { groupBy } from '../text/group-by.ts';
import { nameOf } from './actions.ts';
import { type BoardItem, isOver } from './decision.ts';

const NAMES_SHOWN = 20;

type Named = Subject & { repo?: string };

/** By its label, its key or its pull request's number. Any of those may follow its repository's name and a #. */
export function isNamed(name: string): (subject: Named) => boolean {
  const [, where, wanted = ''] = /^(?:([^#]*)#)?(.*)$/s.exec(name.trim().toLowerCase()) ?? [];
  return ({ label, key, pr, repoName, repo }) => {
    const places = [repoName, repo, repoName ?? repo?.replace(/^.*\//, '')].map((one) => one?.toLowerCase());
    return (
      (!where || places.includes(where)) && [label.toLowerCase(), key.toLowerCase(), pr?.toString()].includes(wanted)
    );
  };
}

/** A number alone must not stand for the pull requests of two repositories. */
export function refuseAmbiguous(name: string, found: Named[]): void {
  if (found.length < 2 || !/^#?\d+$/.test(name.trim())) return;
  throw new UsageError(`"${oneLine(name)}" could be ${found.map(nameOf).join(' or ')}. Name one as NAME#NUMBER`);
}

/** One for each repository that has the ticket: of its several pull requests there, the live one. */
export function findItems<T extends BoardItem>(items: T[], name: string): [T, ...T[]] {
  const groups = [...groupBy(items.filter(isNamed(name)), ({ repo }) => repo).values()];
  const latest = groups.map((named) => named.findLast(({ stage }) => !isOver(stage)) ?? (named.at(-1) as T));
  refuseAmbiguous(name, latest);
  const live = latest.filter(({ stage }) => !isOver(stage));
  const [first, ...others] = live.length > 0 ? live : latest;
  if (first) return [first, ...others];
  const choices = items.slice(0, NAMES_SHOWN).map(nameOf).join(', ') || 'none';
  throw new UsageError(
    `"${oneLine(name)}" is not in the ready column or among the tasks, and has no pull request from the orchestrator. The known ones are: ${choices}`,
  );
}
