import picomatch from 'picomatch';
import type { VisibleChange } from '../../domain/marker.ts';
import { isRequest } from '../../plan/views.ts';
import type { Assignment } from './assignment.ts';
import type { JobContext } from './context.ts';

function matchesUiPaths(patterns: string[]): (path: string) => boolean {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const ignore = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  return picomatch(wanted, { ignore, dot: true });
}

/** Judges by the changed files whether users see the change, and whether the screenshots are out of date. */
export async function visibleChangeInFiles(
  { config }: JobContext,
  { worktree, history }: Assignment,
): Promise<Required<Pick<VisibleChange, 'visible' | 'reshoot'>>> {
  const files = await worktree.changedFiles();
  const uiFiles = files.filter(matchesUiPaths(config.settings.LO_UI_PATHS));
  // If no file matches LO_UI_PATHS and an agent says that the change is visible, any changed file may be the cause.
  // So may any for a response.
  const watched = uiFiles.length > 0 && !history.views.some(isRequest) ? uiFiles : files;
  const since = history.screenshots ? await worktree.changedSince(history.screenshots.head) : [];
  return { visible: uiFiles.length > 0, reshoot: since === null || since.some((file) => watched.includes(file)) };
}
