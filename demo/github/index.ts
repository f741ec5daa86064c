import { mkdirSync, mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type StandIn, serve } from '../server.ts';
import { type Controls, controlsOf } from './controls.ts';
import { addOtherRepository } from './git/hosted.ts';
import { BareRepository } from './git/repository.ts';
import { writeCommits } from './git/write-commits.ts';
import type { Pull } from './records.ts';
import { found } from './refusal.ts';
import { githubService } from './service.ts';
import { FIRST_REPOSITORY_ID, type Host, type OtherRepository, type Shared, type Site, siteNamed } from './site.ts';

export { alwaysGreen, runsTests } from './ci-hooks.ts';
export type * from './records.ts';

/** `repo` is owner/name. It starts as one commit with these files, or as a copy of a commit's history and every tag. */
export type Repository = { repo: string; base: string } & (
  | { files: Record<string, string> }
  | { copyOf: { gitDir: string; commit: string } }
);

/** The bare repository and CI's checkouts go in a new folder under `dir`. */
export type GitHubOptions = Repository & { dir: string };

export interface HostedRepository extends Site, Controls {
  cloneUrl: string;
  /** For reading: a ref that is written here directly goes unnoticed until the next push. */
  bareDir: string;
}

/** The server, which is also its first repository. */
export interface GitHubStandIn extends StandIn, Omit<Host, 'url'>, Omit<HostedRepository, 'url'> {
  /** The first comes first. */
  readonly sites: HostedRepository[];
  siteOf(pull: Pull): HostedRepository;
  /** Another repository like the first. It has no CI until it is given a hook. */
  addRepository(repository: Repository): HostedRepository;
  /** One that is only served over git, for a submodule or a dependency. */
  addRepository(repo: string, visibility?: OtherRepository['visibility']): OtherRepository;
}

/** Real comment ids no longer fit in 32 bits. */
const FIRST_ID = 3_000_000_000;

export async function startGitHub(options: GitHubOptions): Promise<GitHubStandIn> {
  const repository = createRepository(options);
  const server = await serve(githubService(() => github));
  const stopServing = server.close;
  const sites: HostedRepository[] = [];
  const shared: Shared = {
    url: server.url,
    sites,
    otherRepositories: new Map(),
    users: [],
    teams: [],
    apps: [],
    lastIds: { comment: FIRST_ID, review: FIRST_ID, lineComment: FIRST_ID },
  };

  function addRepository(wanted: Repository): HostedRepository;
  function addRepository(repo: string, visibility?: OtherRepository['visibility']): OtherRepository;
  function addRepository(wanted: Repository | string, visibility?: OtherRepository['visibility']): unknown {
    if (typeof wanted === 'string') return addOtherRepository(github, wanted, visibility);
    if (siteNamed(sites, wanted.repo)) throw new Error(`There is already a repository ${wanted.repo}`);
    return hosted(emptySite(shared, wanted, createRepository({ ...wanted, dir: options.dir })));
  }

  // One object, so that the server sees what a test assigns to `fault`, `ci` or a switch.
  const first = hosted(Object.assign(server, emptySite(shared, options, repository)));
  const github: GitHubStandIn = Object.assign(first, {
    clockAheadMs: 0,
    graphqlPoints: 0,
    sites,
    siteOf: (pull: Pull) => found(sites.find(({ pulls }) => pulls.includes(pull))),
    addRepository,
    async close(): Promise<void> {
      await stopServing();
      await Promise.all(sites.flatMap((site) => site.beforeClose).map((step) => step()));
      const errors = sites.flatMap((site) => site.ciErrors);
      if (errors.length > 0) throw errors[0];
    },
  });
  return github;
}

function hosted<T extends Site>(site: T): T & HostedRepository {
  site.sites.push(site);
  const addresses = { cloneUrl: `${site.url}/${site.repo}.git`, bareDir: site.repository.dir };
  return Object.assign(site, controlsOf(site), addresses);
}

function createRepository(options: GitHubOptions): BareRepository {
  const { dir, base } = options;
  mkdirSync(dir, { recursive: true });
  const repository = new BareRepository(join(mkdtempSync(resolve(dir, 'github-')), 'repository.git'), base);
  const ref = `refs/heads/${base}`;
  if ('files' in options) {
    const { files } = options;
    writeCommits(repository, [{ ref, parent: undefined, files, message: 'First commit', login: 'somebody' }]);
  } else {
    const { gitDir, commit } = options.copyOf;
    // The user's HOME, because their safe.directory setting says whether git may read another user's repository.
    const env = { HOME: homedir() };
    repository.git(['fetch', '--quiet', '--tags', '--no-auto-gc', gitDir, `${commit}:${ref}`], { env });
  }
  repository.refresh();
  return repository;
}

function emptySite(shared: Shared, { repo, base }: Repository, repository: BareRepository): Site {
  return {
    ...shared,
    id: FIRST_REPOSITORY_ID + shared.sites.length,
    repo,
    base,
    repository,
    isGone: false,
    onlyFor: null,
    isOverLfsBudget: false,
    codeOwners: [],
    pulls: [],
    checks: [],
    suites: [],
    statuses: [],
    rulesets: [],
    protections: {},
    pushes: [],
    uploads: [],
    signingKeys: [],
    protectedSecrets: [],
    largestFileBytes: 100 * 1024 * 1024,
    refusedPushes: [],
    checksForbidden: false,
    rerunsForbidden: false,
    uploadsRefused: false,
    isArchived: false,
    mergeableUnknown: false,
    ci: () => undefined,
    ciErrors: [],
    beforeClose: [],
  };
}
