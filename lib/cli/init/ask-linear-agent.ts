import type { RateLimits } from '../../plan/rate-limits.ts';
import { connectLinear } from '../../trackers/linear/client.ts';
import { type Directory, readDirectory } from '../../trackers/linear/directory.ts';
import { appLogin, tokenInMemory } from '../../trackers/linear/login.ts';
import { type Interview, unanswered } from './interview.ts';

const NAMES = ['LINEAR_AGENT_CLIENT_ID', 'LINEAR_AGENT_CLIENT_SECRET'] as const;
const WHERE = "Make an OAuth application in Linear's Settings, API, and turn on its client credentials";

/** A personal key is the default, so the agent is asked about only if a flag, the .env or the shell names one. */
export function wantsAgent(interview: Interview): boolean {
  const isOnlyInShell = (name: string): boolean =>
    Boolean(process.env[name]) && interview.answers[name] === undefined && !interview.known('LINEAR_API_KEY');
  return NAMES.some((name) => interview.known(name) || isOnlyInShell(name));
}

export async function askAgent(interview: Interview, allowances: RateLimits): Promise<Directory> {
  const [id, secret] = NAMES;
  const clientId = await interview.text(id, "The client id of the agent's OAuth application", process.env[id]);
  if (!clientId) throw unanswered(id, WHERE);
  const clientSecret = await interview.secret(secret, 'Its client secret.', process.env[secret]);
  if (!clientSecret) throw unanswered(secret, WHERE);
  const apiUrl = interview.settings().LO_LINEAR_API_URL;
  const login = appLogin({ clientId, clientSecret }, apiUrl, tokenInMemory());
  const directory = await readDirectory(connectLinear(login, apiUrl, allowances));
  await nameMe(interview, allowances);
  return directory;
}

/** `me` was the owner of the personal key. An agent has no such person, so the settings get that person's email. */
async function nameMe(interview: Interview, allowances: RateLimits): Promise<void> {
  const settings = interview.settings();
  const isMe = (name: string): boolean => name.toLowerCase() === 'me';
  const lists = (['LO_TIER1', 'LO_TIER2', 'LO_LINEAR_USERS'] as const).filter((name) => settings[name].some(isMe));
  const key = interview.known('LINEAR_API_KEY') ?? interview.known('LINEAR_API_TOKEN');
  if (lists.length === 0 || !key) return;
  // If the key is revoked already, `me` stays, and the check of the board says what to write.
  const before = await readDirectory(connectLinear(key, settings.LO_LINEAR_API_URL, allowances)).catch(() => null);
  if (!before) return;
  for (const name of lists) {
    interview.answer(name, settings[name].map((one) => (isMe(one) ? before.me.email : one)).join(', '));
  }
}
