import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { withValues } from '../lib/config/env-file.ts';
import { harmless } from '../lib/config/inheritance.ts';
import { packageRoot } from '../lib/config/package-root.ts';
import {
  type GitHubStandIn,
  type User as GitHubUser,
  type HostedRepository,
  type Repository,
  runsTests,
  startGitHub,
} from './github/index.ts';
import { type LinearStandIn, type User as LinearUser, startLinear, type Team } from './linear/index.ts';
import { type ModelStandIn, type Script, startModel } from './model/index.ts';

export interface Person {
  github: GitHubUser;
  linear: LinearUser;
}

/** Settings by name. One that is undefined is left out of the .env. */
export type Variables = Record<string, string | undefined>;

/** A repository that a file in repos/ adds to the gate. */
export interface AddedRepository extends HostedRepository {
  envFile: string;
  /** Changes some settings in its own file. */
  configure(changes: Variables): void;
}

/** By default, a copy of the sample shop with no settings of its own. */
export interface RepositorySeed {
  files?: Record<string, string>;
  /** In place of `files`: another repository's history. */
  copyOf?: { gitDir: string; commit: string };
  base?: string;
  settings?: Variables;
}

/** The three stand-ins, a repository, an empty board, and an .env that points at them. */
export interface Stage {
  dir: string;
  github: GitHubStandIn;
  linear: LinearStandIn;
  model: ModelStandIn;
  team: Team;
  /** The orchestrator acts with this person's credentials. */
  owner: Person;
  teammate: Person;
  /** Has no write access. */
  outsider: GitHubUser;
  envFile: string;
  stateDir: string;
  /** An environment to run the CLI in, with a scratch HOME and nothing of this machine's but its PATH. */
  shell: Record<string, string>;
  /** Changes some settings in the .env. */
  configure(changes: Variables): void;
  /** Adds example/<name> to GitHub, and repos/<name>.env beside the .env. */
  addRepository(name: string, seed?: RepositorySeed): AddedRepository;
  close(): Promise<void>;
}

export async function openStage(
  dir: string,
  script: Script,
  claude: string,
  repository = sampleShop(),
): Promise<Stage> {
  const home = join(dir, 'home');
  mkdirSync(home, { recursive: true });
  // First and alone: copying a repository can fail, and no other server must then be left listening.
  const github = await startGitHub({ dir, ...repository });
  const [linear, model] = await Promise.all([startLinear(), startModel(script)]);
  github.ci = runsTests(github);
  const person = (name: string, permission: GitHubUser['permission']): Person => {
    const user = github.addUser({ login: name.toLowerCase(), permission });
    return { github: user, linear: Object.assign(linear.addUser({ name }), { gitHubUserId: String(user.id) }) };
  };
  const owner = person('Robin', 'admin');
  const variables: Variables = {
    LINEAR_API_KEY: owner.linear.key,
    GITHUB_TOKEN: owner.github.token,
    LO_LINEAR_API_URL: `${linear.url}/graphql`,
    LO_GITHUB_API_URL: github.url,
    LO_GITHUB_REPO: github.repo,
    LO_GITHUB_WRITE_SECONDS: '0',
    LO_TEAM: 'Engineering',
    LO_TIER1: 'me',
    LO_APP_COMMAND: 'node server.js',
    LO_STATE_DIR: join(dir, 'state'),
    LO_POLL_SECONDS: '1',
    LO_RAM_PER_AGENT: '0.4',
    LO_MAX_AGENTS: '6',
    LO_DISK_FLOOR: '0.1',
    LO_WEB_PORT: '0',
    LO_CLAUDE_BIN: claude,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy-key-for-the-scripted-model',
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '2',
  };
  const stage: Stage = {
    ...{ dir, github, linear, model, owner },
    team: linear.addTeam({ name: 'Engineering', key: 'ENG' }),
    teammate: person('Sam', 'write'),
    outsider: github.addUser({ login: 'passer-by', permission: 'read' }),
    envFile: join(dir, '.env'),
    stateDir: join(dir, 'state'),
    shell: { PATH: process.env.PATH ?? '', HOME: home },
    configure: (changes) => writeEnv(stage.envFile, Object.assign(variables, changes)),
    addRepository: (name, seed = {}) => addRepository(stage, name, seed),
    close: async () => void (await Promise.all([github.close(), linear.close(), model.close()])),
  };
  stage.configure({});
  return stage;
}

function addRepository({ dir, github }: Stage, name: string, seed: RepositorySeed): AddedRepository {
  const { files, copyOf, base = 'main', settings } = seed;
  const content = copyOf ? { copyOf } : { files: files ?? sampleFiles() };
  const site = github.addRepository({ repo: `example/${name}`, base, ...content });
  site.ci = runsTests(site);
  mkdirSync(join(dir, 'repos'), { recursive: true });
  const envFile = join(dir, 'repos', `${name}.env`);
  const variables: Variables = { LO_GITHUB_REPO: site.repo };
  const configure = (changes: Variables): void => writeEnv(envFile, Object.assign(variables, changes));
  configure(settings ?? {});
  return Object.assign(site, { envFile, configure });
}

/** Points the Claude Code CLI at the user's own login, in place of the scripted model. */
export function useOwnLogin(stage: Stage): void {
  Object.assign(stage.shell, harmless(process.env));
  stage.configure({
    ANTHROPIC_BASE_URL: undefined,
    ANTHROPIC_API_KEY: undefined,
    CLAUDE_CONFIG_DIR: undefined,
    CLAUDE_CODE_MAX_RETRIES: undefined,
  });
}

function sampleShop(): Repository {
  return { repo: 'example/corner-shop', base: 'main', files: sampleFiles() };
}

function sampleFiles(): Record<string, string> {
  const root = join(packageRoot, 'demo', 'app');
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path, 'utf8')]));
}

function writeEnv(file: string, variables: Variables): void {
  const given = Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== undefined);
  writeFileSync(file, withValues('', Object.fromEntries(given)), { mode: 0o600 });
}
