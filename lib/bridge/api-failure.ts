import type { Pause } from '../domain/pause.ts';

/** Details of a failed API request, collected from the events before the result. */
export interface ApiFailure {
  /** The CLI's own name for it. */
  error?: string;
  resetsAt?: number;
  needsCredit?: boolean;
}

/** The CLI calls these `unknown`, `invalid_request` or `rate_limit`, so only their text tells them apart. */
const BY_TEXT: [RegExp, Pause['cause']][] = [
  [/\bAPI usage limits\b|\bspend (limit|cap)\b/i, 'spend-limit'],
  [/disabled organization|organization has been disabled/i, 'organisation'],
];
const BY_STATUS: Record<number, Pause['cause']> = { 402: 'credit', 403: 'access' };
const BY_ERROR: Record<string, Pause['cause']> = {
  rate_limit: 'usage',
  authentication_failed: 'login',
  billing_error: 'credit',
  oauth_org_not_allowed: 'access',
  account_on_hold: 'access',
  verification_required: 'access',
  cloud_credential_error: 'access',
};

/** Takes the CLI's name for an error. */
export function isOutage(error: string | undefined): boolean {
  return error === 'server_error' || error === 'overloaded';
}

/** Why Claude refused, if it would refuse any other prompt too. */
export function refusalCause(
  { error = '', resetsAt, needsCredit }: ApiFailure,
  status: number | undefined,
  message: string,
): Pause['cause'] | undefined {
  if (needsCredit) return 'credit';
  // A subscription's limit passes at its reset, even if the text also speaks of the limit on extra usage.
  if (error === 'rate_limit' && resetsAt) return 'usage';
  if (error === 'model_not_found') return 'model';
  return BY_TEXT.find(([pattern]) => pattern.test(message))?.[1] ?? BY_STATUS[status ?? 0] ?? BY_ERROR[error];
}
