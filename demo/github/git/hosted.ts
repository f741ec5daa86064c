// The repositories that the stand-in serves over git: those with pull requests, and others for submodules and dependencies.

import { dirname, join } from 'node:path';
import type { Call } from '../../server.ts';
import { lacksPermission } from '../apps/apps.ts';
import type { User } from '../records.ts';
import { type OtherRepository, type Shared, type Site, siteNamed, sitesSeenBy } from '../site.ts';
import { authenticate, mayWrite } from '../users.ts';
import { BareRepository } from './repository.ts';
import { type Files, writeCommits } from './write-commits.ts';

export function addOtherRepository(
  site: Site,
  repo: string,
  visibility: OtherRepository['visibility'] = 'private',
): OtherRepository {
  const repository = new BareRepository(join(dirname(site.repository.dir), 'others', `${repo}.git`), 'main');
  function commit(files: Files, branch = 'main'): string {
    const parent = repository.tip(branch) ?? repository.tip('main');
    const ref = `refs/heads/${branch}`;
    const [sha = ''] = writeCommits(repository, [{ ref, parent, files, message: 'Change', login: 'somebody' }]);
    repository.refresh();
    return sha;
  }
  const other = { visibility, repository, commit };
  site.otherRepositories.set(repo.toLowerCase(), other);
  return other;
}

/** There is no `site` for a repository that is only served over git. */
type Admission =
  { repository: BareRepository; site: Site | undefined; user: User | undefined } | { status: number; message: string };

/** A repository with pull requests is private, so that a client that forgets the token is found out. */
export function admit(host: Shared, { headers }: Call, repo: string, wantsToWrite: boolean): Admission {
  const user = /^basic /i.test(headers.authorization ?? '') ? authenticate(host, headers.authorization) : undefined;
  const site = user && siteNamed(sitesSeenBy(host, user), repo);
  const other = host.otherRepositories.get(repo.toLowerCase());
  const needsNoLogin = other?.visibility === 'public' && !wantsToWrite && !headers.authorization;
  if (!user && !needsNoLogin) return { status: 401, message: 'Invalid username or token.' };
  const repository = site ? site.repository : other?.visibility !== 'hidden' && other?.repository;
  if (!repository) return { status: 404, message: 'Repository not found.' };
  if (site && lacksPermission(host, user, 'contents', wantsToWrite ? 'write' : 'read')) {
    return { status: 403, message: 'Write access to repository not granted.' };
  }
  if (wantsToWrite && site?.isArchived)
    return { status: 403, message: 'This repository was archived so it is read-only.' };
  if (wantsToWrite && !(site && mayWrite(user) && !user.isReadOnlyToken)) {
    return { status: 403, message: `Permission to ${repo}.git denied to ${user?.login}.` };
  }
  return { repository, site, user };
}
