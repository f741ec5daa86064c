import type { Variables } from '../../config/env-file.ts';
import { FIELDS, unknownSettingWarnings } from '../../config/settings.ts';
import { UsageError } from '../../domain/errors.ts';
import type { RateLimits } from '../../plan/rate-limits.ts';
import type { Common } from '../command.ts';
import { ANSWER_FLAGS } from './interview.ts';

export interface Options extends Common {
  set?: string[];
  linear: boolean;
  link: boolean;
  yes?: boolean;
  force?: boolean;
  githubApp?: boolean;
  /** The name, if one was given. */
  addRepo?: string | true;
  [answer: string]: unknown;
}

/** There is no store yet to remember a rate limit in, and the questions cost a handful of requests. */
export const ALLOWANCES: RateLimits = { spentUntil: () => 0, spend() {} };

export function canAsk({ yes, json }: Options): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY) && !yes && !json;
}

/** Flags override the shell's settings. Both are saved, so that the .env also works without this shell. */
export function givenAnswers(options: Options, shell: Variables = process.env): [string, string][] {
  const fromShell = Object.keys(FIELDS).map((name) => [name, shell[name] || undefined]);
  const fromFlags = Object.entries(ANSWER_FLAGS).map(([name, flag]) => [name, options[flag.attributeName()]]);
  const fromSet = (options.set ?? []).map((line) => {
    const [, name, value] = /^([A-Za-z_]\w*)=(.*)$/s.exec(line) ?? [];
    // The line is not shown, because it may be a key.
    if (!name) throw new UsageError('--set takes NAME=value, such as --set LO_MAX_AGENTS=2');
    const [mistake] = unknownSettingWarnings([name]);
    if (mistake) throw new UsageError(mistake);
    return [name, value];
  });
  return [...fromShell, ...fromSet, ...fromFlags].filter((pair): pair is [string, string] => pair[1] !== undefined);
}
