// What the repositories of one gate must know of each other.
import { join } from 'node:path';
import { UsageError } from '../domain/errors.ts';
import type { Routing } from '../domain/routing.ts';
import { oneLine } from '../text/format.ts';
import { foldersOf, repositoryDir } from './layout.ts';
import { repositoriesDir } from './repository-files.ts';
import type { Settings } from './settings.ts';

interface Named {
  name: string;
  repo: string;
  settings: Settings;
}

interface Placed extends Named {
  home: string;
  stateDir: string;
  scope: string;
  checkout: string | null;
}

/** By its name, or as owner/name. `what` names the flag or the setting that was given. */
export function findRepository<T extends Pick<Named, 'name' | 'repo'>>(all: T[], wanted: string, what: string): T {
  const found = all.find(({ name, repo }) =>
    [name, repo].some((one) => one.toLowerCase() === wanted.trim().toLowerCase()),
  );
  if (found) return found;
  throw new UsageError(
    `${what} is "${oneLine(wanted)}", but the repositories are: ${all.map(({ name }) => name).join(', ')}`,
  );
}

/** Undefined for one repository, which gets every ticket. */
export function routingOf(all: [Named, ...Named[]]): Routing | undefined {
  refuseTwins(all);
  const { LO_DEFAULT_REPO } = all[0].settings;
  const byDefault = LO_DEFAULT_REPO ? findRepository(all, LO_DEFAULT_REPO, 'LO_DEFAULT_REPO').name : null;
  if (all.length === 1) return undefined;
  const repositories = all.map(({ name, repo, settings }) => {
    return {
      name,
      repo,
      projects: settings.LO_REPO_PROJECTS,
      labels: settings.LO_REPO_LABELS,
      teams: settings.LO_REPO_TEAMS,
    };
  });
  return { repositories, byDefault };
}

function refuseTwins(all: Named[]): void {
  for (const [index, one] of all.entries()) {
    const earlier = (field: 'name' | 'repo'): Named | undefined =>
      all.slice(0, index).find((other) => other[field].toLowerCase() === one[field].toLowerCase());
    const [sameRepo, sameName] = [earlier('repo'), earlier('name')];
    if (sameRepo)
      throw new UsageError(
        `repos/${one.name}.env adds ${one.repo}, which is already configured as ${sameRepo.name}. Name it in one place only`,
      );
    if (sameName) throw new UsageError(`repos/${one.name}.env has the name of ${sameName.repo}. Rename the file`);
  }
}

export function pathsOfOthers(own: Placed, all: Placed[]): string[] {
  const pathsOf = ({ checkout, settings }: Placed): (string | undefined)[] => [
    ...settings.LO_COPY_FILES.map((file) => join(checkout ?? '', file)),
    settings.LO_BROWSER_STATE,
  ];
  const ownPaths = pathsOf(own);
  const paths = all
    .filter((other) => other !== own)
    .flatMap((other) => [
      ...(other.scope ? [repositoryDir(other)] : Object.values(foldersOf(other))),
      ...pathsOf(other).filter((path) => !ownPaths.includes(path)),
      other.settings.LO_GITHUB_APP_KEY_FILE,
    ]);
  return [...new Set([repositoriesDir(own.home), ...paths.flatMap((path) => path ?? [])])];
}
