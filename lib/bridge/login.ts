import * as z from 'zod';
import { NOT_FOUND, run } from '../machine/run.ts';

export type Login = { ok: true; version: string; pays: string } | { ok: false; problem: string; fix: string };

/** The first whose `--agents` takes a file. The flag itself is older, so `--help` cannot tell. */
const OLDEST_VERSION = '2.1.281';
const INSTALL = 'Install it with `npm install -g @anthropic-ai/claude-code`, or set LO_CLAUDE_BIN to where it is.';
const UPDATE = 'Run `claude update`.';
const LOG_IN = 'Run `claude auth login`, or put ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN in the .env file.';

const authStatus = z.object({
  loggedIn: z.boolean(),
  apiProvider: z.string().nullish(),
  apiKeySource: z.string().nullish(),
  email: z.string().nullish(),
});
type AuthStatus = z.infer<typeof authStatus>;

/** Checks that a login exists. It calls no model, so it cannot tell whether the login has expired. */
export async function checkLogin(bin: string, env: Record<string, string>): Promise<Login> {
  const about = await run([bin, '--version'], { env });
  const version = about.stdout.match(/^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m)?.[1];
  if (!version) {
    const problem = about.exitCode === NOT_FOUND ? 'was not found' : 'did not report its version';
    return { ok: false, problem: `Claude Code ("${bin}") ${problem}.`, fix: INSTALL };
  }
  if (version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) < 0) {
    const problem = `Claude Code is ${version}, but agents need ${OLDEST_VERSION} or later.`;
    return { ok: false, problem, fix: UPDATE };
  }

  const status = parseStatus((await run([bin, 'auth', 'status'], { env })).stdout);
  if (!status) return { ok: false, problem: '`claude auth status` gave no readable answer.', fix: LOG_IN };
  if (!status.loggedIn) return { ok: false, problem: 'Claude Code is not logged in.', fix: LOG_IN };
  return { ok: true, version, pays: whoPays(status, env) };
}

function parseStatus(output: string): AuthStatus | undefined {
  try {
    return authStatus.parse(JSON.parse(output));
  } catch {
    return undefined;
  }
}

/** In the CLI's own order of precedence. */
function whoPays({ apiProvider, apiKeySource, email }: AuthStatus, env: Record<string, string>): string {
  if (apiProvider && apiProvider !== 'firstParty') return `Your ${apiProvider} account pays, per token.`;
  if (env.ANTHROPIC_AUTH_TOKEN) return 'The account behind ANTHROPIC_AUTH_TOKEN pays.';
  if (apiKeySource) return `The API key from ${apiKeySource} pays, per token.`;
  return `The Claude subscription${email ? ` of ${email}` : ''} pays.`;
}
