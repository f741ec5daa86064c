// Which views of the running app a pull request must show.
import type { View } from '../domain/view.ts';
import type { Policy } from '../domain/world.ts';
import type { PullHistory } from './history.ts';

export const HOME_VIEW: View = { path: '/', caption: 'The first page' };

type Named = Pick<PullHistory, 'visible' | 'views'>;

export const isRequest = (view: View): boolean => view.request !== undefined;

/** A change that users see always needs them. Requests are sent if they can be, so a repository with no app is not held. */
export function needsViews({ visible, views }: Named, { hasApp, screenshots }: Policy): boolean {
  return visible || (hasApp && screenshots === 'on' && views.some(isRequest));
}

/** What must be set first. Requests need no browser. */
export function whyNoViews({ visible }: Named, { screenshotBlocker }: Policy): string | null {
  return visible ? screenshotBlocker : null;
}

/** `changesUiFiles` is by LO_UI_PATHS. A response is no evidence of such a change, so a page is always among them. */
export function viewsToTake({ visible, views }: Named, changesUiFiles: boolean): View[] {
  const named = visible ? views : views.filter(isRequest);
  return named.length === 0 || (changesUiFiles && named.every(isRequest)) ? [...named, HOME_VIEW] : named;
}
