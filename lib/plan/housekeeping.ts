import type { World } from '../domain/world.ts';
import type { Alert, Chore } from './actions.ts';
import { DESK_FOLDER, folderOf } from './folder.ts';
import { describePause } from './slots.ts';
import type { Case } from './step.ts';

/** The chores that belong to no ticket. */
export function housekeeping(cases: Case[], world: World): Chore[] {
  return [...pauseAlert(world), ...cleaning(cases, world)];
}

function pauseAlert({ local: { pause } }: World): Chore[] {
  if (!pause) return [];
  const alert: Alert = { event: 'paused', ticket: null, title: null, url: null, reason: describePause(pause) };
  return [{ key: 'loop', label: 'loop', pr: null, kind: 'notify', alert, once: `paused:${pause.since}` }];
}

function cleaning(cases: Case[], { local, remote }: World): Chore[] {
  const finished = new Set(cases.filter(({ calledOff, step }) => calledOff && !step.wish).map(({ item }) => item.pr));
  const neededFolders = new Set([
    DESK_FOLDER,
    ...remote.pulls.filter((pull) => !finished.has(pull.number)).map((pull) => folderOf(pull.branch)),
  ]);
  const neededKeys = new Set<string | null>([
    ...local.running.map(({ job }) => job.key),
    ...Object.entries(local.records).flatMap(([key, { hold }]) => (hold?.kind === 'attached' ? [key] : [])),
    ...cases.filter(({ item, step }) => item.pr === null && step.stage !== 'skipped').map(({ item }) => item.key),
  ]);
  return local.worktrees
    .filter(({ folder, key, kept }) => !kept && !neededFolders.has(folder) && !neededKeys.has(key))
    .map(({ folder, key }) => ({ key: key ?? folder, label: folder, pr: null, kind: 'clean', folder }));
}
