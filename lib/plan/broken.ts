// One alert for a repository that is broken, among several that go on.
import type { World } from '../domain/world.ts';
import type { Chore } from './actions.ts';
import { isCi, latestRuns } from './check-runs.ts';
import { hostOf } from './distribute.ts';
import { BROKEN } from './once-keys.ts';
import { SET_UP } from './push-blocks.ts';

/** `stillBroken` are the `once` keys to keep. While it is not known whether a fault has passed, its key stays. */
export function brokenAlerts(worlds: World[]): { chores: Chore[]; stillBroken: string[] } {
  const faults = worlds.flatMap((world) => {
    const { repo, repoName } = world.policy;
    if (!repoName) return [];
    const access = { cause: 'access', reason: world.isBroken && world.unreadable, hasPassed: !world.unreadable };
    return [access, { cause: 'base', ...redBase(world) }].map((fault) => {
      return { ...fault, repo, repoName, once: `${BROKEN}${repoName}:${fault.cause}` };
    });
  });
  const chores = faults.flatMap(({ reason, repo, repoName, once }): Chore[] => {
    if (!reason) return [];
    const alert = {
      event: 'paused',
      repo,
      ticket: null,
      title: null,
      url: null,
      reason: `${repoName}: ${reason}`,
    } as const;
    return [{ key: 'loop', label: repoName, pr: null, kind: 'notify', alert, once }];
  });
  return { chores, stillBroken: faults.filter(({ hasPassed }) => !hasPassed).map(({ once }) => once) };
}

/** What keeps one repository from working while the others go on. */
export function problemOf(world: World, worlds: World[]): string | null {
  const { unreadable: ofAll } = hostOf(worlds);
  if (!world.policy.repoName || (ofAll && (!world.isBroken || world.unreadable === ofAll))) return null;
  return world.unreadable ?? failingSetUp(world) ?? redBase(world).reason;
}

/** Only an author finds out that it works again. If none is trying, the old news is dropped. */
function failingSetUp({ local: { pushBlocks, running }, now }: World): string | null {
  const block = pushBlocks[SET_UP];
  return block && (now < block.until || running.some(({ job }) => job.kind === 'author')) ? block.reason : null;
}

/** What a probe could not read of a repository, or do in it. */
export function warningsOf(world: World, worlds: World[]): string[] {
  const problem = problemOf(world, worlds);
  return [...world.remote.warnings, ...(problem ? [`${world.policy.repoName}: ${problem}`] : [])];
}

/** New tickets are still taken, as one of them may be the fix. */
function redBase({ remote, policy, unreadable }: World): { reason: string | null; hasPassed: boolean } {
  const base = remote.bases.find(({ branch }) => branch === remote.ownBase?.branch);
  const checks = policy.ci === 'none' || unreadable ? [] : latestRuns(base?.checks ?? []).filter(isCi);
  const failed = checks.filter(({ state }) => state === 'failed').map(({ name }) => name);
  if (failed.length === 0) {
    return { reason: null, hasPassed: checks.length > 0 && checks.every(({ state }) => state !== 'running') };
  }
  const reason = `CI fails on ${base?.branch} (${failed.join(', ')}), so pull requests that fail in the same way stay drafts`;
  return { reason, hasPassed: false };
}
