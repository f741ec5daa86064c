import type { Turn } from './turn.ts';

/** What the scripted model does with one request. */
export type Move = Answer | Failure;

export interface Answer {
  blocks: AnswerBlock[];
  tokens?: { input: number; output: number };
  headers?: Record<string, string>;
}

export type AnswerBlock = { type: 'text'; text: string } | { type: 'tool_use'; name: string; input: object };

export interface Failure {
  status: number;
  error: { type: string; message: string; details?: object };
  headers?: Record<string, string>;
}

const LIMIT = 'anthropic-ratelimit-unified';

export function say(text: string): Answer {
  return { blocks: [{ type: 'text', text }] };
}

export function call(name: string, input: object): Answer {
  return { blocks: [{ type: 'tool_use', name, input }] };
}

/** One reply made of several: calls at once, or text with a call. */
export function together(...answers: Answer[]): Answer {
  return { blocks: answers.flatMap(({ blocks }) => blocks) };
}

export function bash(command: string): Answer {
  return call('Bash', { command });
}

export function write(path: string, content: string): Answer {
  return call('Write', { file_path: path, content });
}

/** Two moves, because the CLI refuses to edit a file that has not been read. */
export function edit(path: string, from: string, to: string): Answer[] {
  return [call('Read', { file_path: path }), call('Edit', { file_path: path, old_string: from, new_string: to })];
}

export function delegate(subagent: string, task: string): Answer {
  return call('Agent', { subagent_type: subagent, description: `${subagent} work`, prompt: task });
}

export function result(value: object): Answer {
  return call('StructuredOutput', value);
}

/** The first move whose calls have not been made yet. */
export function steps(turn: Turn, moves: Move[]): Move {
  let made = 0;
  for (const move of moves) {
    if (made >= turn.calls.length) return move;
    if ('blocks' in move) made += move.blocks.filter(({ type }) => type === 'tool_use').length;
  }
  return say('I have nothing more to do.');
}

export function withTokens(answer: Answer, tokens: { input: number; output: number }): Answer {
  return { ...answer, tokens };
}

/** The CLI reads these headers only on a subscription (`CLAUDE_CODE_OAUTH_TOKEN`). `resetsAt` is in milliseconds. */
export function withQuota(answer: Answer, quota: { weeklyUsed: number; resetsAt: number }): Answer {
  const headers = {
    [`${LIMIT}-status`]: 'allowed',
    [`${LIMIT}-7d-utilization`]: String(quota.weeklyUsed),
    [`${LIMIT}-7d-reset`]: epochSeconds(quota.resetsAt),
    // This only says that the account has no extra usage.
    [`${LIMIT}-overage-status`]: 'rejected',
    [`${LIMIT}-overage-disabled-reason`]: 'org_level_disabled',
  };
  return { ...answer, headers };
}

/** A reply past a subscription's limit, which is paid for as extra usage. `resetsAt` is in milliseconds. */
export function onExtraUsage(answer: Answer, { resetsAt }: { resetsAt: number }): Answer {
  return { ...answer, headers: { ...usageLimit({ resetsAt }).headers, [`${LIMIT}-overage-status`]: 'allowed' } };
}

/** A subscription's limit. `resetsAt` is in milliseconds. */
export function usageLimit({ resetsAt }: { resetsAt?: number } = {}): Failure {
  const headers = {
    [`${LIMIT}-status`]: 'rejected',
    [`${LIMIT}-representative-claim`]: 'five_hour',
    ...(resetsAt !== undefined && { [`${LIMIT}-reset`]: epochSeconds(resetsAt) }),
  };
  return { status: 429, error: { type: 'rate_limit_error', message: 'You have reached your usage limit.' }, headers };
}

export function loginExpired(): Failure {
  return { status: 401, error: { type: 'authentication_error', message: 'OAuth token has expired.' } };
}

export function noCredit(): Failure {
  return badRequest('Your credit balance is too low to access the Anthropic API.');
}

/** The limit that a customer sets for an organisation, or for one of its workspaces. */
export function spendLimit(scope: 'organisation' | 'workspace' = 'organisation'): Failure {
  const limits = `${scope === 'workspace' ? 'workspace ' : ''}API usage limits`;
  return badRequest(`You have reached your specified ${limits}. You will regain access on 2099-01-01 at 00:00 UTC.`);
}

/** The monthly cap of the account's tier. Unlike a rate limit, it has no `retry-after`. */
export function tierCap(): Failure {
  const message =
    "You have reached your API usage limits: your organization has crossed its monthly API usage threshold, set based on your organization's API tier. You will regain access on 2099-01-01 at 00:00 UTC.";
  const details = { error_code: 'enforced_spend_limit_reached' };
  return { status: 429, error: { type: 'rate_limit_error', message, details } };
}

export function organisationDisabled(): Failure {
  return badRequest('This organization has been disabled.');
}

/** A subscription whose use of Claude Code was switched off. */
export function accessWithdrawn(): Failure {
  const message = 'OAuth authentication is currently not allowed for this organization.';
  return { status: 403, error: { type: 'permission_error', message } };
}

export function unknownModel({ model }: Turn): Failure {
  return { status: 404, error: { type: 'not_found_error', message: `model: ${model}` } };
}

export function promptTooLong(): Failure {
  return badRequest('prompt is too long: 1200000 tokens > 1000000 maximum');
}

/** "Overloaded", on which the CLI gives up in seconds; it would retry a 500 for three minutes. */
export function serverError(): Failure {
  return { status: 529, error: { type: 'overloaded_error', message: 'Overloaded' } };
}

export function badRequest(message: string): Failure {
  return { status: 400, error: { type: 'invalid_request_error', message } };
}

function epochSeconds(ms: number): string {
  return String(Math.floor(ms / 1000));
}
