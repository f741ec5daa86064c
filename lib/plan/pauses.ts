// When Claude's account stops every job, what the user is told, and when work goes on.
import type { Pause } from '../domain/pause.ts';
import type { Policy } from '../domain/world.ts';

/** When Claude names no reset time, one job tries again after this many probes. */
export const PROBES_PAUSED = 10;

const CAUSES: Record<Pause['cause'], string> = {
  usage: "Claude's usage limit is reached",
  'extra-usage':
    "Claude's usage limit is reached, and more work would be billed as extra usage (to allow that, set LO_EXTRA_USAGE=1, restart, and `resume`)",
  login: 'the Claude login has expired (run `claude auth login`)',
  credit: 'the Anthropic account is out of credit (buy more, under Billing)',
  'spend-limit': 'the Anthropic account has reached its spend limit (raise it in the Claude Console, under Billing)',
  organisation:
    "the account's organisation is disabled (ask its administrator or Anthropic's support, or use another key or login)",
  access:
    'this account may not use Claude Code (renew the subscription, ask its administrator, or use another key or login)',
  model: 'the model does not exist, or this account may not use it',
};

/** What Claude refused. `until` is when it says that it will answer again. */
export type Refusal = Pick<Pause, 'cause' | 'model'> & { until?: number };

/** The settings that name a model. */
export interface ModelSettings {
  LO_MODEL: string;
  LO_REVIEW_MODEL: string | undefined;
}

/** The cause and its cure. */
export function describeRefusal({ cause, model }: Refusal): string {
  if (!model) return CAUSES[cause];
  return `${model.setting} is "${model.name}", but ${CAUSES[cause]} (correct it, and restart)`;
}

/** A usage limit is over at its `until`. Any other pause needs a person. */
export function endsByItself({ cause }: Pause): boolean {
  return cause === 'usage' || cause === 'extra-usage';
}

export function describePause(pause: Pause): string {
  const time = new Date(pause.until).toISOString();
  const next = endsByItself(pause) ? `paused until ${time}` : `it tries again at ${time}, or at once on \`resume\``;
  return `${describeRefusal(pause)}; ${next}`;
}

/** Undefined if no setting names the model. Then it comes from a ticket's label, and concerns that ticket only. */
export function settingOf(name: string, settings: ModelSettings): Pause['model'] {
  const setting = (['LO_MODEL', 'LO_REVIEW_MODEL'] as const).find((setting) => settings[setting] === name);
  return setting && { setting, name };
}

/** The pause that follows when Claude refuses a call. One that goes on keeps its start, so that it is one alert. */
export function pauseAfterRefusal(
  earlier: Pause | undefined,
  { cause, model, until = 0 }: Refusal,
  { pollMs }: Pick<Policy, 'pollMs'>,
  now: number,
): Pause {
  const since = earlier?.cause === cause && earlier.model?.name === model?.name ? earlier.since : now;
  return { cause, model, since, until: until > now ? until : now + PROBES_PAUSED * pollMs };
}

/** The pause that is left once `model` has answered. */
export function pauseAfterAnswer(
  pause: Pause | undefined,
  model: string,
  settings: ModelSettings,
  now: number,
): Pause | undefined {
  // An answer that comes before the time is up may have been on its way when the pause began.
  if (!pause || pause.until > now) return pause;
  // That the author's model answers says nothing about the reviewer's.
  const refused = pause.model?.name;
  return refused && refused !== model && settingOf(refused, settings) ? pause : undefined;
}
