import type { World } from '../domain/world.ts';
import { digest } from '../text/format.ts';
import { type Alert, type Chore, DESK, subjectOf } from './actions.ts';
import type { Decision } from './decision.ts';
import { pausedKey } from './once-keys.ts';
import { describePause } from './pauses.ts';
import { pushBlockAlerts } from './push-blocks.ts';

export const DESK_FOLDER = 'desk';

/** The name of a branch's worktree. It never changes, because a session belongs to its folder. */
export function folderOf(branch: string): string {
  const name = branch.replace(/^.*\//, '').replace(/[^\w-]+/g, '-');
  return `${name.slice(0, 40)}-${digest(branch, 6)}`;
}

/** The chores that belong to no ticket. */
export function housekeeping(decisions: Decision[], world: World): Chore[] {
  return [...pauseAlert(world), ...pushBlockAlerts(world), ...unusedWorktrees(decisions, world)];
}

function pauseAlert({ local: { pause } }: World): Chore[] {
  if (!pause) return [];
  const alert: Alert = { event: 'paused', ticket: null, title: null, url: null, reason: describePause(pause) };
  return [{ key: 'loop', label: 'loop', pr: null, kind: 'notify', alert, once: pausedKey(pause.since) }];
}

function unusedWorktrees(decisions: Decision[], { local, remote, machines = [], policy }: World): Chore[] {
  const finished = decisions.filter(({ whyUnwanted, step }) => whyUnwanted && !step.wanted);
  const finishedPulls = new Set(finished.map(({ item }) => item.pr));
  const neededFolders = new Set([
    DESK_FOLDER,
    ...remote.pulls.filter((pull) => !finishedPulls.has(pull.number)).map((pull) => folderOf(pull.branch)),
  ]);
  const neededKeys = new Set<string | null>([
    ...local.running.map(({ job }) => subjectOf(job).key),
    ...Object.entries(local.records).flatMap(([key, { hold }]) => (hold?.kind === 'attached' ? [key] : [])),
    ...decisions.filter(({ item, step }) => item.pr === null && step.stage !== 'skipped').map(({ item }) => item.key),
  ]);
  const onMachines = machines
    .filter(({ state }) => state === 'joined')
    .flatMap(({ name, worktrees }) =>
      worktrees
        .filter(({ repo }) => repo === policy.repo)
        .map((one) => ({ ...one, kept: one.keptAt !== null, machine: name })),
    );
  // The work has moved on, and left this worktree behind.
  const isLeftBehind = (key: string | null, machine: string | undefined): boolean => {
    if (!machine || !key || key === DESK.key) return false;
    const isInUse = local.running.some((one) => one.machine === machine && subjectOf(one.job).key === key);
    return !isInUse && (local.homes?.[key]?.machine ?? machine) !== machine;
  };
  return [...local.worktrees.map((one) => ({ ...one, machine: undefined })), ...onMachines]
    .filter(({ kept }) => !kept)
    .filter(
      ({ folder, key, machine }) => isLeftBehind(key, machine) || (!neededFolders.has(folder) && !neededKeys.has(key)),
    )
    .map(({ folder, key, machine }) => ({
      key: key ?? folder,
      label: folder,
      pr: null,
      kind: 'clean',
      folder,
      ...(machine && { machine }),
    }));
}
