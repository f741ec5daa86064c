import { resolve } from 'node:path';
import * as prompts from '@clack/prompts';
import { Option } from 'commander';
import { expandHome, type Variables } from '../../config/env-file.ts';
import { FIELDS, readSettings, type Settings } from '../../config/settings.ts';
import { messageOf, UsageError } from '../../domain/errors.ts';
import { oneLine, printable } from '../../text/format.ts';

/** For each setting that `init` asks about, the flag that answers the question. */
export const ANSWER_FLAGS = {
  LINEAR_API_KEY: new Option('--linear-key <key>', "your Linear API key (default: the shell's LINEAR_API_KEY)"),
  LINEAR_AGENT_CLIENT_ID: new Option(
    '--linear-client-id <id>',
    "an OAuth app's client id, to write to Linear as an agent",
  ),
  LINEAR_AGENT_CLIENT_SECRET: new Option('--linear-client-secret <secret>', "that app's client secret"),
  LO_TEAM: new Option('--team <team>', "the Linear team's name or key; or several, with commas"),
  LO_TIER1: new Option('--tier1 <people>', 'whose tickets are taken first (default: me)'),
  LO_TIER2: new Option('--tier2 <people>', 'whose tickets are taken next'),
  LO_READY_STATUS: new Option('--ready-status <column>', 'where tickets are taken from'),
  LO_WORKING_STATUS: new Option('--working-status <column>', 'where a ticket goes when it is taken'),
  LO_REVIEW_STATUS: new Option('--review-status <column>', 'where it goes when its pull request is ready'),
  LO_STACK_DEPTH: new Option(
    '--stack-depth <n>',
    'how many unmerged pull requests may be stacked below a blocked ticket',
  ),
  LO_REPO: new Option('--repo <dir>', 'your checkout (default: the one that you are in)'),
  LO_GITHUB_REPO: new Option('--github-repo <owner/name>', "the repository (default: the checkout's origin)"),
  GITHUB_TOKEN: new Option('--github-token <token>', "a GitHub token (default: the shell's, or that of gh)"),
  LO_GITHUB_APP_ID: new Option('--github-app-id <id>', 'an existing GitHub App to work as, in place of a token'),
  LO_GITHUB_APP_KEY_FILE: new Option('--github-app-key <file>', "that App's private key"),
  LO_GITHUB_FORMER_LOGINS: new Option(
    '--former-logins <logins>',
    'the GitHub login used until now, whose pull requests it keeps managing',
  ),
  LO_BASE: new Option('--base <branch>', 'the branch that pull requests target'),
  LO_SETUP_COMMAND: new Option(
    '--setup-command <command>',
    'the command that installs dependencies in a new worktree, or off',
  ),
  LO_CHECK_COMMAND: new Option('--check-command <command>', 'the command that must pass before each push, or off'),
  LO_APP_COMMAND: new Option('--app-command <command>', 'the command that starts the app on $PORT; "" for none'),
  LO_APP_COMPOSE: new Option('--app-compose <file>', 'the Compose file that starts the app instead'),
  LO_APP_URL: new Option('--app-url <url>', 'the URL of the running app'),
  LO_SANDBOX_DOMAINS: new Option('--sandbox-domains <domains>', 'the domains that the sandbox may connect to'),
};

export type AskedSetting = keyof typeof ANSWER_FLAGS;

export interface Choice {
  value: string;
  label: string;
  /** Other names that a setting may use for this choice. */
  aliases?: string[];
}

/** A longer list scrolls. */
const ROWS = 10;

class Cancelled extends Error {}

/** Asks `init`'s questions, except those that a flag has answered. With no terminal, each gets its default. */
export class Interview {
  readonly answers: Record<string, string> = {};
  readonly #file: Variables;
  readonly #home: string;
  readonly #isInteractive: boolean;
  #group: AskedSetting[] = [];

  /** `file` holds the existing .env. Its values take priority over suggestions as the defaults. */
  constructor(file: Variables, home: string, isInteractive: boolean) {
    this.#file = file;
    this.#home = home;
    this.#isInteractive = isInteractive;
  }

  known(name: string): string | undefined {
    return (this.answers[name] ?? this.#file[name]) || undefined;
  }

  settings(): Settings {
    return readSettings({}, { ...this.#file, ...this.answers }, this.#home);
  }

  /** A typed path is made absolute, because a relative path in the .env is resolved from the .env's folder. */
  answer(name: string, text: string): void {
    const value = text.trim();
    const isNewPath = value && value !== this.#file[name] && FIELDS[name as keyof Settings]?.kind === 'path';
    this.answers[name] = isNewPath ? resolve(expandHome(value)) : value;
  }

  async text(name: AskedSetting, message: string, suggestion = ''): Promise<string> {
    return this.#ask(name, suggestion, (initialValue) => prompts.text({ message, initialValue }));
  }

  async secret(name: AskedSetting, question: string, suggestion = ''): Promise<string> {
    const secret = await this.#ask(name, suggestion, async (kept) => {
      const message = kept ? `${question} Enter keeps the one that ends in ${kept.slice(-4)}.` : question;
      return (await prompts.password({ message })) || kept;
    });
    if (/[^!-~]/.test(secret))
      throw new UsageError(`${name} contains a space or an invisible character. Paste it again`);
    return secret;
  }

  async select(name: AskedSetting, message: string, choices: Choice[], suggestion = ''): Promise<string> {
    return this.#ask(name, suggestion, (present) =>
      prompts.select({
        message,
        options: promptOptions(choices),
        initialValue: valuesOf(present, choices)[0],
        maxItems: ROWS,
      }),
    );
  }

  async multiselect(name: AskedSetting, message: string, choices: Choice[], suggestion = ''): Promise<string> {
    return this.#ask(name, suggestion, async (present) => {
      const initialValues = valuesOf(present, choices);
      const picked = await prompts.autocompleteMultiselect({
        message,
        initialValues,
        options: promptOptions(choices),
        maxItems: ROWS,
      });
      return typeof picked === 'symbol' ? picked : picked.join(', ');
    });
  }

  /** A yes-or-no question. With no terminal, the default is the answer. */
  async confirm(question: string, byDefault: boolean): Promise<boolean> {
    if (!this.#isInteractive) return byDefault;
    return unlessCancelled<boolean>(await prompts.confirm({ message: printable(question), initialValue: byDefault }));
  }

  /** Repeats a group of questions until it no longer throws. A repeat also asks those that flags answered. */
  async untilValid<T>(questions: () => Promise<T>): Promise<T> {
    this.#group = [];
    try {
      return await questions();
    } catch (error) {
      if (error instanceof Cancelled || !this.#isInteractive) throw error;
      prompts.log.error(printable(messageOf(error)));
      for (const name of this.#group) delete this.answers[name];
      return this.untilValid(questions);
    }
  }

  async #ask(
    name: AskedSetting,
    suggestion: string,
    ask: (present: string) => Promise<string | symbol>,
  ): Promise<string> {
    this.#group.push(name);
    if (this.answers[name] === undefined) {
      const present = this.#file[name] || suggestion;
      this.answer(name, this.#isInteractive ? unlessCancelled(await ask(present)) : present);
    }
    return this.answers[name] ?? '';
  }
}

function unlessCancelled<T>(answer: T | symbol): T {
  if (typeof answer === 'symbol') throw new Cancelled('Cancelled. Nothing was written.');
  return answer;
}

export function unanswered(name: AskedSetting, hint: string): UsageError {
  return new UsageError(`${name} needs an answer, here or by ${ANSWER_FLAGS[name].long}. ${hint}`);
}

function promptOptions(choices: Choice[]): { value: string; label: string }[] {
  return choices.map(({ value, label }) => ({ value, label: oneLine(label) }));
}

function valuesOf(present: string, choices: Choice[]): string[] {
  const names = present.split(',').map((name) => name.trim().toLowerCase());
  return choices
    .filter(({ value, aliases = [] }) => [value, ...aliases].some((name) => names.includes(name.toLowerCase())))
    .map(({ value }) => value);
}
