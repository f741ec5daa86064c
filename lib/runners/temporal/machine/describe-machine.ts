// What this machine tells the gate about itself.
import { join } from 'node:path';
import type { Config } from '../../../config/config.ts';
import { foldersOf } from '../../../config/layout.ts';
import type { MachineBlock, MachineDetails, MachineReport, ServedRepository } from '../../../domain/machines.ts';
import { describePause } from '../../../plan/pauses.ts';
import { NO_ACCESS } from '../../../plan/push-blocks.ts';
import { slotsOf, wholeGate, whyDiskIsLow, whyNoNewTickets } from '../../../plan/slots.ts';
import { pushBlocks, rateLimitsIn } from '../../../store/facts.ts';
import { readLocal } from '../../../store/local.ts';
import type { Connections } from '../../connections.ts';
import { gitHubLimits } from '../../github-credential.ts';
import type { Host } from '../../runner.ts';

/** A repository that works here, or one that failed its checks. */
export type Served = Connections | { config: Config; problem: string };

export const isWorking = (one: Served): one is Connections => 'github' in one;

export function describeMachine(
  all: Served[],
  failedScreenshots: string[],
  { machine, running, folders }: Host,
  isLeaving: boolean,
): { report: MachineReport } & MachineDetails {
  const now = Date.now();
  const working = all.filter(isWorking);
  const worlds = working.map(({ config, store, policy }) => {
    // The budgets are the gate's.
    const own = { ...policy, dailyBudgetUsd: 0, maxOpenPulls: 0 };
    return { config, now, machine, policy: own, local: readLocal(store, running, folders[config.scope]) };
  });
  const whole = wholeGate(worlds);
  const [withModel, withoutModel] = [slotsOf(whole), slotsOf(whole, false)];
  const capacity = (free: number): number => (isLeaving ? 0 : running.length + free);
  const repositories = all.map((one): ServedRepository => {
    if (!isWorking(one))
      return { repo: one.config.repo, login: null, problem: one.problem, runsChecks: false, screenshotBlocker: null };
    const { repo, login = null, runsChecks, screenshotBlocker } = one.policy;
    const { pause } = worlds[working.indexOf(one)]?.local ?? {};
    const problem = pause?.cause === 'model' && pause.until > now ? describePause(pause) : null;
    return {
      repo,
      login,
      problem,
      runsChecks,
      screenshotBlocker,
      failedTrialScreenshot: failedScreenshots.includes(one.config.repo),
    };
  });
  return {
    report: {
      capacity: { withModel: capacity(withModel.free), withoutModel: capacity(withoutModel.free) },
      capacityText: isLeaving ? 'it is finishing its jobs, and then leaves' : withModel.text,
      pause: whole.local.pause,
      whyNoNewTickets: whyNoNewTickets(whole, 0),
      diskProblem: machine.diskFull ?? whyDiskIsLow(whole),
      linearUser: working[0]?.policy.linearUser ?? null,
      repositories,
    },
    blocks: working.flatMap((one) => blocksOf(one, now)),
    worktrees: worlds.flatMap(({ config, policy, local }) =>
      local.worktrees.map(({ folder, key, kept }) => {
        return { repo: policy.repo, folder, key, keptAt: kept ? join(foldersOf(config).worktrees, folder) : null };
      }),
    ),
  };
}

function blocksOf({ config, identity, store, policy: { repo }, redact }: Connections, now: number): MachineBlock[] {
  const met = Object.entries(pushBlocks.read(store) ?? {}).map(([key, block]) => ({ ...block, key }));
  const limited = Object.entries({
    GitHub: gitHubLimits(config, identity, store).spentUntil('github'),
    Linear: rateLimitsIn(store).spentUntil('linear'),
  })
    .filter(([, until]) => until > now)
    .map(([service, until]) => ({
      key: NO_ACCESS,
      reason: `${service}'s rate limit is reached`,
      needsPerson: false,
      until,
    }));
  return [...met, ...limited].map((block) => ({ ...block, repo, reason: redact(block.reason) }));
}
