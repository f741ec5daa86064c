import { resolve } from 'node:path';
import { UsageError } from '../domain/errors.ts';
import { expandHome, type Variables } from './env-file.ts';
import * as is from './fields.ts';
import { type Field, optional, readField, withDefault } from './fields.ts';

const UI_PATHS = '**/*.{css,scss,sass,less,html,jsx,tsx,vue,svelte,astro}, !**/*.{test,spec}.*';
const MODEL = is.matching(/^\w\S*$/, 'a model, such as opus or sonnet');
const LOGINS = is.wordList(/^@?[\w-]+(\[bot\])?$/, 'GitHub logins');
const MILLION = 1_000_000;

/** Every setting. docs/settings.md says what each means, and a test checks that the two agree. */
export const FIELDS = {
  LO_REPO: optional(is.path),
  LO_GITHUB_REPO: optional(is.matching(/^[\w.-]+\/[\w.-]+$/, 'owner/name')),
  LO_BASE: optional(is.matching(/^[^\s:*?[~^\\-][^\s:*?[~^\\]*$/, "a branch's name")),
  LO_REQUIRE_GUIDE: withDefault(is.flag, '1'),
  LO_OWNER: optional(is.matching(/^\w[\w.-]{0,39}$/, 'one short word of letters, digits, dots and dashes')),
  LO_STATE_DIR: optional(is.path),

  LO_DEFAULT_REPO: optional(is.text),
  LO_REPO_PROJECTS: withDefault(is.list, ''),
  LO_REPO_LABELS: withDefault(is.list, ''),
  LO_REPO_TEAMS: withDefault(is.list, ''),
  LO_REPO_MAX_AGENTS: withDefault(is.integer(0, 1000), '0'),

  LO_GITHUB_APP_ID: optional(
    is.matching(/^([1-9]\d*|Iv[\w.]+)$/, "the App ID or Client ID from the App's settings page"),
  ),
  LO_GITHUB_APP_KEY_FILE: optional(is.path),
  LO_GITHUB_FORMER_LOGINS: withDefault(LOGINS, ''),
  LO_COMMIT_AS: withDefault(is.oneOf('app', 'me'), 'app'),

  LO_TEAM: optional(is.text),
  LO_PREFIX: optional(is.text),
  LO_TIER1: withDefault(is.list, ''),
  LO_TIER2: withDefault(is.list, ''),
  LO_ALLOW_UNASSIGNED: withDefault(is.flag, '0'),
  LO_ALLOW_BACKLOG: withDefault(is.flag, '0'),
  LO_READY_STATUS: withDefault(is.text, 'Todo'),
  LO_WORKING_STATUS: withDefault(is.text, 'In Progress'),
  LO_REVIEW_STATUS: optional(is.text),

  LO_TRIGGER: withDefault(is.text, '@orchestrator'),
  LO_ANSWER: withDefault(is.oneOf('mentions', 'all', 'off'), 'mentions'),
  LO_TEAM_KEYS: withDefault(is.wordList(/./, 'team keys'), ''),
  LO_LINEAR_USERS: withDefault(is.list, ''),
  LO_FEEDBACK_LOGINS: withDefault(LOGINS, ''),
  LO_FEEDBACK_SINCE: optional(is.date),
  LO_REVIEWERS: withDefault(is.orOff(is.wordList(/^@?[\w-]+(\/[\w.-]+)?$/, 'GitHub logins and org/team names')), ''),
  LO_REPLIES_PER_HOUR: withDefault(is.integer(1, 1000), '20'),
  LO_BOT_TURNS: withDefault(is.integer(0, 20), '3'),
  LO_DESK_TOKENS: withDefault(is.integer(1, 10 * MILLION), '120000'),

  LO_CI: withDefault(is.oneOf('required', 'none', 'after-ready'), 'required'),
  LO_CI_GRACE_SECONDS: withDefault(is.number(0, 86_400), '300'),
  LO_SCREENSHOTS: withDefault(is.oneOf('on', 'off'), 'on'),
  LO_UI_PATHS: withDefault(is.list, UI_PATHS),

  LO_CHECK_COMMAND: optional(is.text),
  LO_CHECK_MINUTES: withDefault(is.number(0.001, 1440), '15'),
  LO_SETUP_COMMAND: optional(is.text),
  LO_WARM_GB: withDefault(is.number(0, MILLION), '10'),
  LO_WARM_ANY_SETUP: withDefault(is.flag, '0'),
  LO_COPY_FILES: withDefault(is.list, ''),
  LO_APP_COMMAND: optional(is.text),
  LO_APP_COMPOSE: optional(is.text),
  LO_APP_URL: withDefault(is.matching(/^https?:\/\/\S+$/, 'like http://localhost:$PORT'), 'http://localhost:$PORT'),
  LO_APP_TIMEOUT_SECONDS: withDefault(is.number(0.1, 3600), '180'),
  LO_SEED_COMMAND: optional(is.text),
  LO_BROWSER: optional(is.program),
  LO_BROWSER_HEADED: withDefault(is.flag, '0'),
  LO_BROWSER_STATE: optional(is.path),

  LO_CLAUDE_BIN: withDefault(is.program, 'claude'),
  LO_MODEL: withDefault(MODEL, 'opus'),
  LO_REVIEW_MODEL: optional(MODEL),
  LO_AGENT_ENV: withDefault(is.wordList(/^[A-Za-z_]\w*$/, "variables' names"), ''),
  LO_ALLOWED_TOOLS: withDefault(is.list, ''),
  LO_DISALLOWED_TOOLS: withDefault(is.list, ''),
  LO_PERMISSION_MODE: withDefault(is.oneOf('dontAsk', 'acceptEdits', 'auto', 'bypassPermissions'), 'dontAsk'),
  LO_SANDBOX: withDefault(is.flag, '0'),
  LO_SANDBOX_DOMAINS: withDefault(is.wordList(/^[\w*.-]+$/, 'domains'), ''),

  LO_RAM_PER_AGENT: withDefault(is.number(0.001, MILLION), '2.5'),
  LO_MAX_AGENTS: withDefault(is.integer(0, 1000), '0'),
  LO_LOAD_FACTOR: withDefault(is.number(0, 1000), '0'),
  LO_DISK_FLOOR: withDefault(is.number(0, MILLION), '2'),
  LO_STACK_DEPTH: withDefault(is.integer(0, 20), '0'),
  LO_MAX_OPEN_PRS: withDefault(is.integer(0, MILLION), '0'),
  LO_USAGE_CEILING: withDefault(is.number(0, 1), '0.9'),
  LO_EXTRA_USAGE: withDefault(is.flag, '0'),
  LO_TICKET_BUDGET_USD: withDefault(is.number(0, MILLION), '0'),
  LO_DAILY_BUDGET_USD: withDefault(is.number(0, MILLION), '0'),
  LO_SILENCE_MINUTES: withDefault(is.number(0.01, 1440), '15'),
  LO_JOB_MINUTES: withDefault(is.number(0.01, 1440), '90'),

  LO_TEMPORAL_ADDRESS: optional(is.matching(/^[\w.:[\]-]+$/, 'host:port, such as localhost:7233')),
  LO_TEMPORAL_NAMESPACE: withDefault(is.text, 'default'),
  LO_TEMPORAL_TLS: withDefault(is.flag, '0'),
  LO_TEMPORAL_CA_FILE: optional(is.path),
  LO_TEMPORAL_CERT_FILE: optional(is.path),
  LO_TEMPORAL_KEY_FILE: optional(is.path),
  LO_MACHINE_NAME: optional(is.matching(/^\w[\w.-]{0,62}$/, 'one word of letters, digits, dots and dashes')),
  LO_MACHINE_TIMEOUT_SECONDS: withDefault(is.number(1, 3600), '30'),
  LO_MACHINE_WAIT_MINUTES: withDefault(is.number(0, 1440), '10'),

  LO_POLL_SECONDS: withDefault(is.number(0.001, 86_400), '60'),
  LO_NOTIFY_COMMAND: optional(is.text),
  LO_WEB_HOST: withDefault(is.matching(/^[\w.:-]+$/, 'an address to listen on, such as 127.0.0.1'), '127.0.0.1'),
  LO_WEB_PORT: withDefault(is.port, '8787'),
  LO_WEBHOOK_PORT: withDefault(is.port, 'off'),
  LO_LINEAR_API_URL: withDefault(is.apiUrl, 'https://api.linear.app/graphql'),
  LO_GITHUB_API_URL: withDefault(is.apiUrl, 'https://api.github.com'),
  LO_GITHUB_WRITE_SECONDS: withDefault(is.number(0, 60), '1'),
};

export type Settings = { [Name in keyof typeof FIELDS]: (typeof FIELDS)[Name] extends Field<infer T> ? T : never };

/** A variable in the shell wins over the file, unless it is empty. `envDir` is the file's folder. */
export function readSettings(shell: Variables, file: Variables, envDir: string): Settings {
  const entries = Object.entries<Field<unknown>>(FIELDS).map(([name, field]) => {
    const given = shell[name]?.trim() || file[name] || undefined;
    return [name, readField(name, field, given && withAbsolutePath(name, given, shell[name] ? '.' : envDir))];
  });
  const settings: Settings = Object.fromEntries(entries);
  if (settings.LO_APP_COMMAND && settings.LO_APP_COMPOSE) {
    throw new UsageError('LO_APP_COMMAND and LO_APP_COMPOSE are both set. Keep the one that starts the app');
  }
  if (Boolean(settings.LO_TEMPORAL_CERT_FILE) !== Boolean(settings.LO_TEMPORAL_KEY_FILE)) {
    throw new UsageError('Only one of LO_TEMPORAL_CERT_FILE and LO_TEMPORAL_KEY_FILE is set. A client needs both');
  }
  const outside = settings.LO_COPY_FILES.find((file) => /^[/~$]|(^|\/)(\.\.|\.git)(\/|$)|^\.\/?$/.test(file));
  if (outside) throw new UsageError(`LO_COPY_FILES contains "${outside}", but its paths must lie within the checkout`);
  return settings;
}

/** A value that is a path is resolved from `dir`. Any other is returned as it is. */
export function withAbsolutePath(name: string, value: string, dir: string): string {
  const kind = FIELDS[name as keyof Settings]?.kind;
  const isPath = kind === 'path' || (kind === 'program' && value.includes('/'));
  return value && isPath ? resolve(dir, expandHome(value)) : value;
}

/** Set for a job's processes, so an orchestrator that runs inside a job sees them too. */
const NOT_SETTINGS = ['LO_JOB_TAG', 'LO_CHECK_TAG'];

/** A warning for each `LO_` name that is not a setting. */
export function unknownSettingWarnings(names: string[]): string[] {
  const unknown = names.filter((name) => /^LO_/i.test(name) && !(name in FIELDS) && !NOT_SETTINGS.includes(name));
  return [...new Set(unknown)].map((name) => {
    const [nearest] = Object.keys(FIELDS)
      .map((known) => ({ known, edits: editDistance(name.toUpperCase(), known) }))
      .sort((a, b) => a.edits - b.edits);
    return `${name} is not a setting, and has no effect. Did you mean ${nearest?.known}?`;
  });
}

/** The Levenshtein distance. */
function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const letter of from) {
    const above = row;
    row = [(above[0] ?? 0) + 1];
    for (let at = 0; at < to.length; at++) {
      const swap = (above[at] ?? 0) + (letter === to[at] ? 0 : 1);
      row.push(Math.min(swap, (above[at + 1] ?? 0) + 1, (row[at] ?? 0) + 1));
    }
  }
  return row.at(-1) ?? 0;
}
