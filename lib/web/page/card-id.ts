import type { Subject } from '../../domain/job.ts';

/** A ticket has a card in each repository where it has work. The API's controls take this as its name. */
export function cardIdOf({ key, repoName }: Pick<Subject, 'key' | 'repoName'>): string {
  return repoName ? `${repoName}#${key}` : key;
}
