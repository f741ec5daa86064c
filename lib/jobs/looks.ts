import picomatch from 'picomatch';
import type { Marker } from '../domain/pull.ts';
import type { Assignment } from './assignment.ts';
import type { JobContext } from './context.ts';

function matchesUiPaths(patterns: string[]): (path: string) => boolean {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const ignore = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  return picomatch(wanted, { ignore, dot: true });
}

/** What the files of the commit that is checked out say: whether users see the change, and whether pictures are stale. */
export async function looksOfFiles(
  { config }: JobContext,
  { worktree, history }: Assignment,
): Promise<Required<Pick<Marker, 'visible' | 'reshoot'>>> {
  const files = await worktree.changedFiles();
  const uiFiles = files.filter(matchesUiPaths(config.settings.LO_UI_PATHS));
  // Where only an agent's word makes it visible, any of its files may be the one that shows.
  const watched = uiFiles.length > 0 ? uiFiles : files;
  const since = history.screenshots?.head ? await worktree.changedSince(history.screenshots.head) : [];
  return { visible: uiFiles.length > 0, reshoot: since === null || since.some((file) => watched.includes(file)) };
}
