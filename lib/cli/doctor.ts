import { installSentinel, readPassPhrase } from '../bridge/sentinel.ts';
import type { Config } from '../config/config.ts';
import type { Services } from '../loop/services.ts';
import { type CheckResult, showChecks } from '../machine/terminal.ts';
import { check, checkUp } from './checkup.ts';
import { type Common, conclude, configure, type Verdict } from './command.ts';
import { trialScreenshot } from './trial-screenshot.ts';

export async function doctor(options: Common): Promise<void> {
  conclude(options, await examine(configure(options)));
}

export async function examine(config: Config): Promise<Verdict & { canStart: boolean }> {
  const { checks: results, services } = await checkUp(config);
  if (services) results.push(...tokenWarnings(services), await checkScreenshots(services), sentinel(services));
  const failed = results.filter(({ verdict }) => verdict === 'failed');
  const checks = results.map(({ check, verdict, text }) => ({ check, verdict, text }));
  const ok = failed.length === 0;
  const exitCode = ok ? 0 : failed.some(({ isSetting }) => isSetting) ? 2 : 1;
  return { value: { ok, checks }, text: showChecks(results), exitCode, canStart: services !== null };
}

/** What such a token cannot do shows only hours later, when the work has been paid for. */
function tokenWarnings({ identity }: Services): CheckResult[] {
  const { scopes } = identity.repository;
  if (scopes?.includes('workflow')) return [];
  const text = scopes
    ? 'without the workflow scope, a change to .github/workflows cannot be pushed. Add it, or run `gh auth refresh --scopes workflow`'
    : 'a fine-grained token may be refused the checks, and then nothing leaves draft. Use a classic one with the repo and workflow scopes';
  return [{ check: 'Token', verdict: 'warning', text }];
}

async function checkScreenshots(services: Services): Promise<CheckResult> {
  const name = 'Screenshots';
  const { screenshots, screenshotBlocker } = services.policy;
  if (screenshots === 'off') return { check: name, verdict: 'ok', text: 'waived by LO_SCREENSHOTS=off' };
  if (screenshotBlocker)
    return { check: name, verdict: 'warning', text: `visible changes will stay drafts: ${screenshotBlocker}` };
  return check(
    name,
    () => trialScreenshot(services),
    (file) => `the app started, and its first page is in ${file}`,
  );
}

function sentinel({ config: { stateDir } }: Services): CheckResult {
  installSentinel(stateDir);
  const text = `a comment that says "run the sentinel check" should get the answer ${readPassPhrase(stateDir)}`;
  return { check: 'Sentinel', verdict: 'ok', text };
}
