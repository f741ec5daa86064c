import { resolve } from 'node:path';
import { UsageError } from '../domain/errors.ts';
import { expandHome, type Variables } from './env-file.ts';
import * as is from './fields.ts';
import { type Field, optional, or, readField } from './fields.ts';

const UI_PATHS = '**/*.{css,scss,sass,less,html,jsx,tsx,vue,svelte,astro}, !**/*.{test,spec}.*';
const MODEL = is.matching(/^\w\S*$/, 'a model, such as opus or sonnet');
const MILLION = 1_000_000;

/** Every setting. docs/settings.md says what each means, and a test keeps the two in step. */
export const FIELDS = {
  LO_REPO: optional(is.path),
  LO_GITHUB_REPO: optional(is.matching(/^[\w.-]+\/[\w.-]+$/, 'owner/name')),
  LO_BASE: optional(is.matching(/^[^\s:*?[~^\\-][^\s:*?[~^\\]*$/, "a branch's name")),
  LO_REQUIRE_GUIDE: or(is.flag, '1'),
  LO_OWNER: optional(is.matching(/^\w[\w.-]{0,39}$/, 'one short word of letters, digits, dots and dashes')),
  LO_STATE_DIR: optional(is.path),

  LO_TEAM: optional(is.text),
  LO_PREFIX: optional(is.text),
  LO_TIER1: or(is.list, ''),
  LO_TIER2: or(is.list, ''),
  LO_ALLOW_UNASSIGNED: or(is.flag, '0'),
  LO_ALLOW_BACKLOG: or(is.flag, '0'),
  LO_READY_STATUS: or(is.text, 'Todo'),
  LO_WORKING_STATUS: or(is.text, 'In Progress'),
  LO_REVIEW_STATUS: optional(is.text),

  LO_TRIGGER: or(is.text, '@orchestrator'),
  LO_ANSWER: or(is.oneOf('mentions', 'all', 'off'), 'mentions'),
  LO_TEAM_KEYS: or(is.words(/./, 'team keys'), ''),
  LO_LINEAR_USERS: or(is.list, ''),
  LO_FEEDBACK_LOGINS: or(is.words(/^@?[\w-]+(\[bot\])?$/, 'GitHub logins'), ''),
  LO_FEEDBACK_SINCE: optional(is.time),
  LO_REPLIES_PER_HOUR: or(is.whole(1, 1000), '20'),
  LO_DESK_TOKENS: or(is.whole(1, 10 * MILLION), '120000'),

  LO_CI: or(is.oneOf('required', 'none', 'after-ready'), 'required'),
  LO_CI_GRACE_SECONDS: or(is.amount(0, 86_400), '300'),
  LO_SCREENSHOTS: or(is.oneOf('on', 'off'), 'on'),
  LO_UI_PATHS: or(is.list, UI_PATHS),

  LO_SETUP_COMMAND: optional(is.text),
  LO_COPY_FILES: or(is.list, ''),
  LO_APP_COMMAND: optional(is.text),
  LO_APP_COMPOSE: optional(is.text),
  LO_APP_URL: or(is.matching(/^https?:\/\/\S+$/, 'like http://localhost:$PORT'), 'http://localhost:$PORT'),
  LO_APP_TIMEOUT_SECONDS: or(is.amount(0.1, 3600), '180'),
  LO_BROWSER: optional(is.program),
  LO_BROWSER_HEADED: or(is.flag, '0'),
  LO_BROWSER_STATE: optional(is.path),

  LO_CLAUDE_BIN: or(is.program, 'claude'),
  LO_MODEL: or(MODEL, 'opus'),
  LO_REVIEW_MODEL: optional(MODEL),
  LO_AGENT_ENV: or(is.words(/^[A-Za-z_]\w*$/, "variables' names"), ''),
  LO_ALLOWED_TOOLS: or(is.list, ''),
  LO_DISALLOWED_TOOLS: or(is.list, ''),
  LO_PERMISSION_MODE: or(is.oneOf('dontAsk', 'acceptEdits', 'auto', 'bypassPermissions'), 'dontAsk'),
  LO_SANDBOX: or(is.flag, '0'),
  LO_SANDBOX_DOMAINS: or(is.words(/^[\w*.-]+$/, 'domains'), ''),

  LO_RAM_PER_AGENT: or(is.amount(0.001, MILLION), '2.5'),
  LO_MAX_AGENTS: or(is.whole(0, 1000), '0'),
  LO_LOAD_FACTOR: or(is.amount(0, 1000), '0'),
  LO_DISK_FLOOR: or(is.amount(0, MILLION), '2'),
  LO_MAX_OPEN_PRS: or(is.whole(0, MILLION), '0'),
  LO_USAGE_CEILING: or(is.amount(0, 1), '0.9'),
  LO_TICKET_BUDGET_USD: or(is.amount(0, MILLION), '0'),
  LO_DAILY_BUDGET_USD: or(is.amount(0, MILLION), '0'),
  LO_SILENCE_MINUTES: or(is.amount(0.01, 1440), '15'),
  LO_JOB_MINUTES: or(is.amount(0.01, 1440), '90'),

  LO_POLL_SECONDS: or(is.amount(0.001, 86_400), '60'),
  LO_NOTIFY_COMMAND: optional(is.text),
  LO_WEB_HOST: or(is.matching(/^[\w.:-]+$/, 'an address to listen on, such as 127.0.0.1'), '127.0.0.1'),
  LO_WEB_PORT: or(is.port, '8787'),
  LO_WEBHOOK_PORT: or(is.port, 'off'),
  LO_LINEAR_API_URL: or(is.address, 'https://api.linear.app/graphql'),
  LO_GITHUB_API_URL: or(is.address, 'https://api.github.com'),
  LO_GITHUB_WRITE_SECONDS: or(is.amount(0, 60), '1'),
};

export type Settings = { [Name in keyof typeof FIELDS]: (typeof FIELDS)[Name] extends Field<infer T> ? T : never };

/** A variable in the shell wins over the file, unless it is empty. `home` is the file's folder. */
export function readSettings(shell: Variables, file: Variables, home: string): Settings {
  const entries = Object.entries<Field<unknown>>(FIELDS).map(([name, field]) => {
    const given = shell[name]?.trim() || file[name] || undefined;
    const isPath = field.kind === 'path' || (field.kind === 'program' && given?.includes('/'));
    const value = given && isPath ? resolve(shell[name] ? '.' : home, expandHome(given)) : given;
    return [name, readField(name, field, value)];
  });
  const settings: Settings = Object.fromEntries(entries);
  if (settings.LO_APP_COMMAND && settings.LO_APP_COMPOSE) {
    throw new UsageError('LO_APP_COMMAND and LO_APP_COMPOSE are both set. Keep the one that starts the app');
  }
  const outside = settings.LO_COPY_FILES.find((file) => /^[/~$]|(^|\/)(\.\.|\.git)(\/|$)|^\.\/?$/.test(file));
  if (outside) throw new UsageError(`LO_COPY_FILES holds "${outside}", but its paths must lie within the checkout`);
  return settings;
}
