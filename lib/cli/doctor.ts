import { installSentinel, readPassPhrase } from '../bridge/sentinel.ts';
import type { Config, GateConfig } from '../config/config.ts';
import { messageOf } from '../domain/errors.ts';
import { tokenWarning } from '../github/token.ts';
import { anyRepository, isConnected, type Services } from '../loop/services.ts';
import { type CheckResult, lines, showChecks } from '../machine/terminal.ts';
import { runsJobs } from '../runners/setup.ts';
import { checkGitHubApp } from './check-github-app.ts';
import { checkRouting } from './check-routing.ts';
import { checkRules } from './check-rules.ts';
import { about, check, checkUp } from './checkup.ts';
import { type Common, conclude, configure, type Verdict } from './command.ts';
import { checkGitContent } from './git-content-checks.ts';
import { checkLinearAgent } from './linear-agent-checks.ts';
import { trialCheck, trialScreenshot } from './trial-runs.ts';

/** A command says what went wrong last. */
const OUTPUT_LINES = 15;
const SCREENSHOTS = 'Screenshots';

export async function doctor(options: Common): Promise<void> {
  conclude(options, await examine(configure(options)));
}

export async function examine(config: GateConfig, only?: string): Promise<Verdict & { canStart: boolean }> {
  const { checks: results, services } = await examineAll(config, only);
  const failed = results.filter(({ verdict }) => verdict === 'failed');
  const checks = results.map(({ check, repoName, verdict, text }) => ({ check, repoName, verdict, text }));
  const ok = failed.length === 0;
  const exitCode = ok ? 0 : failed.some(({ isSetting }) => isSetting) ? 2 : 1;
  return { value: { ok, checks }, text: showChecks(results), exitCode, canStart: services !== null };
}

/** `only` names the one repository whose commands and app are tried. */
export async function examineAll(config: GateConfig, only?: string): ReturnType<typeof checkUp> {
  const { checks: results, services: gate } = await checkUp(config);
  const connected = gate?.repositories.filter(isConnected) ?? [];
  for (const services of connected.filter((one) => !only || one.config.name === only)) {
    const own = (checks: CheckResult[]): CheckResult[] => checks.map((one) => about(services.config, one));
    results.push(
      ...own([...tokenWarnings(services), ...(await checkGitHubApp(services))]),
      ...(services === connected[0] ? await checkLinearAgent(services) : []),
      ...own([
        ...(await checkGitContent(services.workspace.clone)),
        ...(await checkRules(services)),
        ...(runsJobs(config) ? [await tryCheckCommand(services), await checkScreenshots(services)] : []),
      ]),
    );
  }
  if (gate) results.push(...(await checkRouting(anyRepository(gate))), ...(runsJobs(config) ? [sentinel(config)] : []));
  return { checks: results, services: gate };
}

function tokenWarnings({ identity }: Services): CheckResult[] {
  const text = tokenWarning(identity.repository);
  return text ? [{ check: 'Token', verdict: 'warning', text }] : [];
}

/** Never a failure, because the orchestrator also works with a command that fails on the base. */
async function tryCheckCommand(services: Services): Promise<CheckResult> {
  const result = (verdict: CheckResult['verdict'], text: string): CheckResult => ({ check: 'Checks', verdict, text });
  if (services.config.settings.LO_CHECK_COMMAND === 'off')
    return result('ok', 'none run, because LO_CHECK_COMMAND=off');
  const { base } = services.identity.repository;
  try {
    const trial = await trialCheck(services);
    if (!trial) {
      return result(
        'warning',
        `no tests were found on ${base}, so work is pushed unchecked. Set LO_CHECK_COMMAND to a command, or to off`,
      );
    }
    const { command, state, output = '' } = trial;
    if (state === 'passed') return result('ok', `\`${command}\` passes on ${base}`);
    const text =
      state === 'flaky'
        ? `\`${command}\` is flaky on ${base}: it failed, and then passed. Work that fails it twice goes back to its agent`
        : `\`${command}\` fails on ${base}, so its failures will show as "not run", and will not block any pull request. Set LO_CHECK_COMMAND to another command or to off, or give it what it needs with LO_SETUP_COMMAND, LO_COPY_FILES and LO_AGENT_ENV`;
    const end = services.redact(output).split('\n').slice(-OUTPUT_LINES);
    return result('warning', lines(text, ...end.map((line) => `    | ${line}`)));
  } catch (error) {
    return result('warning', `the check command was not tried on ${base}. ${messageOf(error)}`);
  }
}

async function checkScreenshots(services: Services): Promise<CheckResult> {
  const { screenshots, screenshotBlocker } = services.policy;
  if (screenshots === 'off') return { check: SCREENSHOTS, verdict: 'ok', text: 'waived by LO_SCREENSHOTS=off' };
  if (screenshotBlocker)
    return { check: SCREENSHOTS, verdict: 'warning', text: `visible changes will stay drafts: ${screenshotBlocker}` };
  return check(
    SCREENSHOTS,
    () => trialScreenshot(services),
    (file) => `the app started, and a screenshot of its first page is in ${file}`,
  );
}

export function haveScreenshotsFailed(checks: CheckResult[], { name }: Config): boolean {
  return checks.some(
    ({ check, verdict, repoName = name }) => check === SCREENSHOTS && verdict === 'failed' && repoName === name,
  );
}

function sentinel({ stateDir }: Config): CheckResult {
  installSentinel(stateDir);
  const text = `a comment that says "run the sentinel check" should get the answer ${readPassPhrase(stateDir)}`;
  return { check: 'Sentinel', verdict: 'ok', text };
}
