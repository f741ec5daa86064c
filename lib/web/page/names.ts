// A ticket can have work in several repositories, and then has a card in each.
import type { Subject } from '../../domain/job.ts';
import { nameOf } from '../../plan/actions.ts';

/** `ENG-12`, or `ENG-12 (api)`. */
export function labelOf({ key, label, repoName }: Omit<Subject, 'pr'>): string {
  return nameOf({ key, label, repoName, pr: null });
}

/** The API's controls take this as a ticket's name. */
export function cardIdOf({ key, repoName }: Pick<Subject, 'key' | 'repoName'>): string {
  return repoName ? `${repoName}#${key}` : key;
}
