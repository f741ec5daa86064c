/** A wrong call or setting. The message names the value and the way out, and the CLI exits with 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** Linear or GitHub did not do what was asked. */
export class ServiceError extends Error {
  readonly service: 'Linear' | 'GitHub';
  /** `temporary` may pass by itself: an outage, a lost response, a rate limit. The others will not. */
  readonly kind: 'temporary' | 'unauthorised' | 'refused';

  constructor(service: ServiceError['service'], kind: ServiceError['kind'], message: string) {
    super(`${service}: ${message}`);
    this.service = service;
    this.kind = kind;
  }
}

/** GitHub has received a push, and will not take it. */
export class PushRefused extends ServiceError {
  /** In GitHub's own words. */
  readonly reason: string;

  constructor(reason: string) {
    super('GitHub', 'refused', `the push was refused:\n${reason}`);
    this.reason = reason;
  }
}

/** A planned action was not carried out, because things have changed since the probe. This is no failure. */
export class Skipped extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
