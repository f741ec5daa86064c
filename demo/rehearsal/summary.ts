// The end of a rehearsal: what worked, how long it took, and the settings that the repository needs.

import { askGit, repositoryOf } from '../../lib/config/checkout.ts';
import { parseEnvFile, withValues } from '../../lib/config/env-file.ts';
import { NOT_FOUND } from '../../lib/machine/run.ts';
import { type CheckResult, lines, showChecks } from '../../lib/machine/terminal.ts';
import type { BoardItem } from '../../lib/plan/decision.ts';
import type { JobRow } from '../../lib/store/jobs.ts';
import { count, oneLine, printable, shortSha } from '../../lib/text/format.ts';
import type { StepResult } from '../github/ci-hooks.ts';
import type { CommitRun } from './ci.ts';
import { inPlaceOf, type OwnSettings } from './settings.ts';
import type { Source } from './source.ts';
import type { Survey } from './survey.ts';

/** A command says what went wrong last. */
const LOG_LINES = 20;
const VERDICTS: Partial<Record<BoardItem['stage'], CheckResult['verdict']>> = {
  ready: 'ok',
  merged: 'ok',
  answered: 'ok',
  blocked: 'warning',
};

export interface Results {
  source: Source;
  own: OwnSettings;
  survey: Survey;
  ciCommand: string | undefined;
  copyMs: number;
  /** From the gate's start until nothing was left to do. Null if the demo ran no gate. */
  nightMs: number | null;
  runs: CommitRun[];
  tickets: { item: BoardItem; jobs: JobRow[]; head: string | undefined }[];
}

/** Takes the results of each repository. */
export function summarize(all: Results[]): { text: string; hasFailed: boolean } {
  const parts = all.map((results) => {
    const checks = [...repositoryChecks(results), ...results.tickets.map((one) => ticketCheck(one, results))];
    const where = all.length > 1 ? ` in ${results.source.name}` : '';
    const sections = [
      [`What worked${where}`, showChecks(checks)],
      [`How long it took${where}`, timings(results)],
      settingsSection(results, all),
    ];
    const text = sections.map(([heading, body = '']) => `\n${heading}:\n${indent(body, 2)}`).join('\n');
    return { text, hasFailed: checks.some(({ verdict }) => verdict === 'failed') };
  });
  return { text: parts.map(({ text }) => text).join('\n'), hasFailed: parts.some(({ hasFailed }) => hasFailed) };
}

function settingsSection(results: Results, [first = results, ...added]: Results[]): [heading: string, body: string] {
  const { name } = results.source;
  const text = neededSettings(results);
  if (results === first) {
    const which = added.length > 0 ? `${name}, in the .env` : 'this repository';
    return [`Settings for ${which}, in addition to the accounts that \`init\` asks for`, text];
  }
  const own = inPlaceOf(parseEnvFile(neededSettings(first), '.env'), parseEnvFile(text, name));
  const kept = text.split('\n').filter((line) => line.startsWith('#'));
  const set = Object.entries(own).map(([one, value]) => settingLine(one, value, value ? '' : "not the .env's value"));
  return [`Settings for ${name}, in repos/${name}.env`, lines(...set, ...kept)];
}

function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

function checked(check: string, verdict: CheckResult['verdict'], text: string): CheckResult {
  return { check, verdict, text };
}

function baseRun({ runs, source }: Results): CommitRun | undefined {
  return runs.find(({ sha }) => sha === source.commit);
}

function repositoryChecks(results: Results): CheckResult[] {
  const { source, survey } = results;
  const changed = baseRun(results)?.changedBySetUp ?? [];
  const warnings = [
    changed.length > 0 &&
      checked('Set-up', 'warning', `it changes ${oneLine(changed.join(', '))}, which every pull request would include`),
    !survey.hasGuide &&
      checked('Guide', 'warning', `${source.base} has no CLAUDE.md or AGENTS.md. /init in Claude Code writes one`),
    survey.hasSubmodules &&
      checked(
        'Submodules',
        'warning',
        'the demo does not copy them, so their folders may be empty. `doctor` tries the real ones',
      ),
    survey.hasLfs &&
      checked(
        'Git LFS',
        'warning',
        'the demo does not copy its files, so agents see only the pointers. `doctor` tries the real ones',
      ),
  ];
  return [
    checked('Repository', 'ok', `copied ${source.base} at ${shortSha(source.commit)}, with its history and tags`),
    setUpCheck(results),
    ciCheck(results),
    checkCommandCheck(results),
    ...warnings.filter((warning) => warning !== false),
  ];
}

function setUpCheck(results: Results): CheckResult {
  const command = results.survey.setUp;
  const step = baseRun(results)?.setUp;
  if (!command) return checked('Set-up', 'ok', 'there was nothing to run');
  if (!step) return checked('Set-up', 'failed', `\`${command}\` did not finish`);
  if (step.conclusion === 'success') return checked('Set-up', 'ok', `\`${command}\` passed`);
  const advice =
    step.exitCode === NOT_FOUND
      ? 'Install the program that is missing, or set LO_SETUP_COMMAND'
      : 'Set LO_SETUP_COMMAND, or name the variables and files that it needs in LO_AGENT_ENV and LO_COPY_FILES';
  return checked('Set-up', 'failed', lines(`\`${command}\` ${failure(step)}. ${advice}`, logTail(step)));
}

function ciCheck(results: Results): CheckResult {
  const { ciCommand, source } = results;
  const step = baseRun(results)?.ci;
  if (!ciCommand) return checked('CI', 'warning', 'it ran nothing, and passed. Give your tests as --ci COMMAND');
  if (!step) return checked('CI', 'failed', `\`${ciCommand}\` has no result on ${source.base}`);
  if (step.conclusion === 'success') return checked('CI', 'ok', `\`${ciCommand}\` passed on ${source.base}`);
  const text = `\`${ciCommand}\` ${failure(step)} on ${source.base}, before any change. Fix that, or give another --ci`;
  // A ticket may be about this very failure.
  const isFixed = results.tickets.length > 0 && results.tickets.every(({ item }) => item.stage === 'ready');
  return checked('CI', isFixed ? 'warning' : 'failed', lines(text, logTail(step)));
}

/** Never a failure, because a command that fails on the base holds no pull request. */
function checkCommandCheck(results: Results): CheckResult {
  const { survey, source, own } = results;
  const { check: step, ci } = baseRun(results) ?? {};
  const warning = (text: string): CheckResult => checked('Checks', 'warning', text);
  if (own.settings.LO_CHECK_COMMAND === 'off') return checked('Checks', 'ok', 'none ran, because LO_CHECK_COMMAND=off');
  if (!survey.check) return warning('no tests were found, so work was pushed unchecked. Set LO_CHECK_COMMAND');
  const command = `\`${survey.check}\``;
  if (!step) return warning(`${command} has no result on ${source.base}`);
  if (step.conclusion === 'success' && step.ms > own.settings.LO_CHECK_MINUTES * 60_000) {
    return warning(`${command} took longer than LO_CHECK_MINUTES on ${source.base}. Raise that`);
  }
  if (step.conclusion === 'success') {
    return checked('Checks', 'ok', `${command} passed on ${source.base}, and runs before each push`);
  }
  const problem = step === ci ? 'is the same as CI, and failed' : failure(step, 'LO_CHECK_MINUTES');
  const text = `${command} ${problem} on ${source.base}, so its failures show as "not run". Fix that, or set LO_CHECK_COMMAND`;
  return warning(lines(text, step !== ci && logTail(step)));
}

function ticketCheck({ item, jobs, head }: Results['tickets'][number], results: Results): CheckResult {
  const verdict = VERDICTS[item.stage] ?? 'failed';
  if (item.stage === 'ready') return checked(item.label, verdict, `#${item.pr} is ready for review`);
  const state = `${item.pr === null ? 'no pull request' : `#${item.pr} is ${item.stage}`}: ${item.reason}`;
  const run = results.runs.findLast(({ sha }) => sha === head);
  const red = [run?.setUp, run?.ci].find((step) => step && step.conclusion !== 'success');
  // The finding about the base shows its log already.
  const isNews = red && baseRun(results)?.ci?.conclusion === 'success';
  const error = jobs.at(-1)?.error;
  return checked(item.label, verdict, lines(state, error && logTail({ log: error }), isNews && logTail(red)));
}

function failure({ conclusion, exitCode }: StepResult, timeLimit = 'LO_JOB_MINUTES'): string {
  if (conclusion === 'timed_out') return `ran past ${timeLimit}`;
  return exitCode === null ? 'was killed' : `failed with exit code ${exitCode}`;
}

function logTail({ log }: { log: string }): string | null {
  const text = printable(log).trim();
  const last = text.split('\n').slice(-LOG_LINES);
  return text ? last.map((line) => `    | ${line.slice(0, 300)}`).join('\n') : null;
}

function timings(results: Results): string {
  const { source, runs, tickets, copyMs, nightMs } = results;
  const base = baseRun(results);
  const jobRows = tickets.flatMap(({ item, jobs }) =>
    jobs.map(({ job, startedAt, endedAt, outcome }): [string, number | null] => [
      `${item.label} ${job.kind}${outcome === 'done' ? '' : ` (${outcome})`}`,
      endedAt && endedAt - startedAt,
    ]),
  );
  const pushed = runs.filter((run) => run !== base && (run.setUp ?? run.ci));
  const pushedMs = pushed.reduce((sum, { setUp, ci }) => sum + (setUp?.ms ?? 0) + (ci?.ms ?? 0), 0);
  const rows: [string, number | null | undefined][] = [
    ['copying the repository', copyMs],
    [`set-up on ${source.base}`, base?.setUp?.ms],
    [`CI on ${source.base}`, base?.ci?.ms],
    [`the check command on ${source.base}`, base?.check === base?.ci ? null : base?.check?.ms],
    ...jobRows,
    [
      `CI on ${count(pushed.length, 'pushed commit')}${base?.setUp ? ', with set-up' : ''}`,
      pushed.length > 0 ? pushedMs : null,
    ],
    ["the night, from the gate's start", nightMs],
  ];
  const shown = rows.filter((row): row is [string, number] => typeof row[1] === 'number');
  return shown.map(([stage, ms]) => `${seconds(ms).padStart(7)}  ${stage}`).join('\n');
}

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
}

function settingLine(name: string, value: string, why?: string): string {
  return `${withValues('', { [name]: value }).trim()}${why ? `  # ${why}` : ''}`;
}

/** Lines for an .env. */
function neededSettings({ source, own, survey, ciCommand }: Results): string {
  const { LO_APP_COMMAND, LO_APP_COMPOSE, LO_SETUP_COMMAND, LO_CHECK_COMMAND } = own.settings;
  const origin = askGit(source.gitDir, 'config', 'remote.origin.url') ?? '';
  const hasOrigin = source.checkout !== null && repositoryOf(origin) !== undefined;
  const hasApp = Boolean(LO_APP_COMMAND ?? LO_APP_COMPOSE);
  const [appSetting, app] = survey.app.command
    ? ['LO_APP_COMMAND', survey.app.command]
    : ['LO_APP_COMPOSE', survey.app.compose];
  return lines(
    source.checkout && settingLine('LO_REPO', source.checkout),
    !hasOrigin && `# ${settingLine('LO_GITHUB_REPO', `owner/${source.name}`, 'fill in its name on GitHub')}`,
    ...Object.entries(own.given).map(([name, value]) => settingLine(name, value)),
    !LO_SETUP_COMMAND && survey.setUp && `# ${settingLine('LO_SETUP_COMMAND', survey.setUp, 'the default here')}`,
    !LO_CHECK_COMMAND &&
      survey.check &&
      (survey.check === survey.inferredCheck
        ? `# ${settingLine('LO_CHECK_COMMAND', survey.check, 'the default here')}`
        : settingLine('LO_CHECK_COMMAND', survey.check)),
    !survey.hasGuide && settingLine('LO_REQUIRE_GUIDE', '0', 'until it has a CLAUDE.md'),
    !survey.hasCiConfig &&
      `${ciCommand ? '# ' : ''}${settingLine('LO_CI', 'none', 'unless CI runs on GitHub: no configuration for one was found')}`,
    !hasApp &&
      app &&
      `# ${settingLine(appSetting, app, 'a guess, not tried. Visible changes stay drafts without an app')}`,
  );
}
