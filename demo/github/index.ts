import { mkdirSync, mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type StandIn, serve } from '../server.ts';
import { type Controls, controlsOf } from './controls.ts';
import { BareRepository } from './git/repository.ts';
import { writeCommits } from './git/write-commits.ts';
import { githubService } from './service.ts';
import type { Site } from './site.ts';

export { alwaysGreen, runsTests } from './ci-hooks.ts';
export type * from './records.ts';

/** `repo` is owner/name. It starts as one commit with these files, or as a copy of a commit's history and every tag. */
export type Repository = { repo: string; base: string } & (
  | { files: Record<string, string> }
  | { copyOf: { gitDir: string; commit: string } }
);

/** The bare repository and CI's checkouts go in a new folder under `dir`. */
export type GitHubOptions = Repository & { dir: string };

export interface GitHubStandIn extends StandIn, Site, Controls {
  cloneUrl: string;
  /** For reading: a ref that is written here directly goes unnoticed until the next push. */
  bareDir: string;
}

/** Real comment ids no longer fit in 32 bits. */
const FIRST_ID = 3_000_000_000;

export async function startGitHub(options: GitHubOptions): Promise<GitHubStandIn> {
  const repository = createRepository(options);
  const server = await serve(githubService(() => site));
  // One object, so that the server sees what a test assigns to `fault`, `ci` or a switch.
  const site: StandIn & Site = Object.assign(server, emptySite(options, repository));
  const stopServing = server.close;
  return Object.assign(site, controlsOf(site), {
    cloneUrl: `${site.url}/${site.repo}.git`,
    bareDir: repository.dir,
    async close(): Promise<void> {
      await stopServing();
      await Promise.all(site.beforeClose.map((step) => step()));
      if (site.ciErrors.length > 0) throw site.ciErrors[0];
    },
  });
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

function emptySite({ repo, base }: GitHubOptions, repository: BareRepository): Omit<Site, 'url'> {
  return {
    repo,
    base,
    repository,
    otherRepositories: new Map(),
    isOverLfsBudget: false,
    users: [],
    teams: [],
    codeOwners: [],
    apps: [],
    clockAheadMs: 0,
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
    lastIds: { comment: FIRST_ID, review: FIRST_ID, lineComment: FIRST_ID },
    graphqlPoints: 0,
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
