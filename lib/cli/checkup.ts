import { GUIDE_FILES } from '../bridge/guides.ts';
import { checkLogin } from '../bridge/login.ts';
import { sandboxProblem } from '../bridge/sandbox.ts';
import type { Config, GateConfig } from '../config/config.ts';
import { noteFirstRepository } from '../config/state-folder.ts';
import { messageOf, ServiceError, UsageError } from '../domain/errors.ts';
import { GH_LOGIN, WANTED_TOKEN, whyCannotPush } from '../github/token.ts';
import { connect, type GateServices } from '../loop/services.ts';
import { fullDisk } from '../machine/disk.ts';
import { keychainAdvice } from '../machine/macos.ts';
import { mapFew } from '../machine/map-few.ts';
import { type CheckResult, showChecks } from '../machine/terminal.ts';
import { DISK_FULL } from '../plan/disk.ts';
import { type Connections, openConnections } from '../runners/connections.ts';
import { type GateSetup, runsJobs } from '../runners/setup.ts';
import { Store } from '../store/store.ts';
import { count } from '../text/format.ts';
import { type Board, ownTeams, showTeam } from '../trackers/linear/board.ts';
import { checkTemporal } from './check-temporal.ts';
import { type GitHubIdentity, identifyOnGitHub, identifyOnLinear, identityOf } from './identify.ts';
import { AGENT_CREDENTIALS_FIX } from './linear-agent-checks.ts';

const NETWORK = 'the network. Behind a proxy, set HTTPS_PROXY, and NODE_EXTRA_CA_CERTS if it has its own certificate';

const FIXES: Record<ServiceError['kind'], Record<ServiceError['service'], string>> = {
  unauthorised: {
    GitHub: `Make ${WANTED_TOKEN}, or run ${GH_LOGIN} and leave GITHUB_TOKEN out`,
    Linear: 'Make a new one in Linear, under Settings, Security & access',
  },
  temporary: { GitHub: `Check LO_GITHUB_API_URL and ${NETWORK}`, Linear: `Check LO_LINEAR_API_URL and ${NETWORK}` },
  refused: {
    GitHub: `Check the permissions of GITHUB_TOKEN. It should be a person's token: ${WANTED_TOKEN}`,
    Linear: 'Check the permissions of LINEAR_API_KEY',
  },
};

const APP_FIXES: Record<ServiceError['kind'], string> = {
  unauthorised: "The App's settings page shows its ID and its installations, and generates a new key",
  temporary: FIXES.temporary.GitHub,
  refused: "Check the App's permissions, and that it is installed on this repository",
};

function usualFix({ kind, service, message }: ServiceError): string {
  return message.includes('LINEAR_AGENT_CLIENT_ID') ? AGENT_CREDENTIALS_FIX : FIXES[kind][service];
}

/** Returns the result of one check, and with it the check's value if it passed. */
export async function check<T>(
  name: string,
  work: () => Promise<T>,
  describe: (value: T) => string,
  fixFor = usualFix,
): Promise<CheckResult & { value?: T }> {
  try {
    const value = await work();
    return { check: name, verdict: 'ok', text: describe(value), value };
  } catch (error) {
    const fix = error instanceof ServiceError ? `. ${fixFor(error)}` : '';
    return { check: name, verdict: 'failed', text: messageOf(error) + fix, isSetting: error instanceof UsageError };
  }
}

/**
 * What `doctor` shows and `start` insists on. Nothing is written until the settings have proved right. Of several
 * repositories, one that passes is enough to start.
 */
export async function checkUp(config: GateConfig): Promise<{ checks: CheckResult[]; services: GateServices | null }> {
  // The other checks would fail too, and blame a service.
  const full = fullDisk(config.stateDir);
  if (full) {
    const text = `${DISK_FULL} at ${full}. Free some space first`;
    return { checks: [{ check: 'Disk', verdict: 'failed', text }], services: null };
  }
  const unwritten = Store.peek(config.stateDir);
  const [onGitHub, linear, ...local] = await Promise.all([
    mapFew(config.repositories, (own) => checkAccess(own, unwritten)),
    check(
      'Linear',
      () => identifyOnLinear(config, unwritten),
      (board) => describeBoard(board, config),
    ),
    ...(config.settings.LO_TEMPORAL_ADDRESS ? [checkTemporal(config)] : []),
    ...(runsJobs(config) ? [check('Claude', () => claudeLogin(config), String)] : []),
    ...(runsJobs(config) && config.settings.LO_SANDBOX ? [check('Sandbox', () => sandbox(config), String)] : []),
  ]);
  unwritten.close();
  const shared = [linear, ...local].map(withoutValue);
  if (shared.some((one) => hasFailed(one) && !one.mayPass) || onGitHub.every(hasFailed)) {
    return { checks: [...onGitHub.map(withoutValue), ...shared], services: null };
  }

  const store = Store.open(config.stateDir);
  noteFirstRepository(config.stateDir, config.repositories.find(({ scope }) => scope === '')?.repo);
  const checked = await mapFew([...config.repositories.entries()], ([index, own]) =>
    checkClone(own, store, onGitHub[index] as Access, linear.value ?? null),
  );
  const checks = [...checked.map(({ access }) => access), ...shared, ...checked.flatMap(({ guide }) => guide ?? [])];
  const identities = checked.map(({ identity }) => identity);
  return {
    checks,
    services: identities.every((one) => 'problem' in one) ? null : connect({ config, identities }, store),
  };
}

/** The same checks, for a repository that failed them when the gate started. */
export async function checkAgain(
  config: Config,
  store: Store,
  board: Board | null,
): Promise<GateSetup['identities'][number]> {
  return (await checkClone(config, store, await checkAccess(config, store), board)).identity;
}

type Access = CheckResult & { value?: GitHubIdentity };

const hasFailed = ({ verdict }: CheckResult): boolean => verdict === 'failed';
const withoutValue = ({ value: _value, ...result }: CheckResult & { value?: unknown }): CheckResult => result;

/** Among several repositories, a check says which it is about. */
export function about<T extends CheckResult>({ routing, name }: Config, result: T): T {
  return routing ? { ...result, repoName: name } : result;
}

function fixOnGitHub({ credentials }: Config): typeof usualFix {
  return credentials.githubAppKey ? ({ kind }) => APP_FIXES[kind] : usualFix;
}

async function checkAccess(config: Config, store: Store): Promise<Access> {
  return about(
    config,
    await check('GitHub', () => pushingIdentity(config, store), describeGitHub, fixOnGitHub(config)),
  );
}

/** Whether git can push, and whether the base has a guide. */
async function checkClone(
  config: Config,
  store: Store,
  { value: github, ...access }: Access,
  board: Board | null,
): Promise<{ access: CheckResult; guide?: CheckResult; identity: GateSetup['identities'][number] }> {
  if (!github) return { access, identity: { problem: access.text } };
  const identity = identityOf(config, store, github, board);
  const connections = openConnections({ config, identity }, store);
  const push = await check('GitHub', () => connections.workspace.clone.tryPushing(), String, fixOnGitHub(config));
  if (hasFailed(push)) return { access: about(config, push), identity: { problem: push.text } };
  const guide = about(config, await checkGuide(connections));
  return { access, guide, identity: hasFailed(guide) ? { problem: guide.text } : identity };
}

async function pushingIdentity(config: Config, store: Store): Promise<GitHubIdentity> {
  const identity = await identifyOnGitHub(config, store);
  const problem = whyCannotPush(identity.repository);
  if (problem) throw new Error(problem);
  return identity;
}

function describeGitHub({ repository: { login, owner, name, base } }: GitHubIdentity): string {
  return `${login} may push to ${owner}/${name}, whose base is ${base}`;
}

function describeBoard(board: Board | null, { settings }: Config): string {
  if (!board) return 'no LINEAR_API_KEY is set, so it runs on GitHub alone, on tasks that you type in';
  const review = board.moves[board.team.id]?.review && (settings.LO_REVIEW_STATUS ?? 'In Review');
  const columns = [settings.LO_READY_STATUS, settings.LO_WORKING_STATUS, review].filter(Boolean).join(' → ');
  return `${board.agent ? `the agent @${board.me}` : board.me} on ${ownTeams(board)
    .map(({ team }) => showTeam(team))
    .join(', ')}; ${columns}; tickets of ${count(board.tiers.flat().length, 'assignee')}`;
}

async function claudeLogin({ settings, agentEnv }: Config): Promise<string> {
  if (settings.LO_PERMISSION_MODE === 'bypassPermissions' && process.getuid?.() === 0) {
    throw new UsageError(
      'LO_PERMISSION_MODE is "bypassPermissions", which Claude Code refuses for root. Leave it out, or run as another user',
    );
  }
  const login = await checkLogin(settings.LO_CLAUDE_BIN, agentEnv);
  if (!login.ok)
    throw new Error(
      `${login.problem} ${login.fix}${login.problem.includes('not logged in') ? keychainAdvice('CLAUDE_CODE_OAUTH_TOKEN') : ''}`,
    );
  const isIgnored = process.env.ANTHROPIC_API_KEY && process.env.ANTHROPIC_API_KEY !== agentEnv.ANTHROPIC_API_KEY;
  const ignored = isIgnored ? " Your shell's ANTHROPIC_API_KEY does not reach agents." : '';
  return `Claude Code ${login.version}. ${login.pays}${ignored}`;
}

async function sandbox({ agentEnv }: Config): Promise<string> {
  const problem = await sandboxProblem(agentEnv);
  if (problem) throw new Error(`LO_SANDBOX is on. ${problem}`);
  return "agents' commands, set-up, checks and the app run in the sandbox";
}

async function checkGuide(services: Connections): Promise<CheckResult> {
  const clone = services.workspace.clone;
  const { base } = services.identity.repository;
  const { value: guide, ...result } = await check(
    'Guide',
    async () => clone.readFirst(await clone.fetch(), GUIDE_FILES),
    () => `${base} has a guide for agents`,
  );
  if (guide || result.verdict === 'failed') return result;
  const text = `${base} has no CLAUDE.md, from which agents learn your conventions and commands. Run /init in Claude Code, and push what it writes`;
  return services.config.settings.LO_REQUIRE_GUIDE
    ? { ...result, verdict: 'failed', text: `${text}, or set LO_REQUIRE_GUIDE=0` }
    : { ...result, verdict: 'warning', text };
}

/** The services, if the checks allow a start. */
export async function checkedServices(config: GateConfig): Promise<GateServices> {
  const { checks, services } = await checkUp(config);
  if (services) return services;
  const failed = checks.filter(({ verdict }) => verdict === 'failed');
  throw new (failed.some(({ isSetting }) => isSetting) ? UsageError : Error)(showChecks(failed));
}
