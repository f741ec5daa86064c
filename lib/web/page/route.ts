// The URL says what is shown: #/board/ENG-1, #/tasks/TASK-1A2B3C, #/report.
import { useEffect, useState } from 'preact/hooks';

export const TABS = { board: 'Board', tasks: 'Tasks', report: 'Report', stats: 'Stats' };
export type Tab = keyof typeof TABS;

export function hashOf(tab: Tab, subject?: string): string {
  return subject === undefined ? `#/${tab}` : `#/${tab}/${encodeURIComponent(subject)}`;
}

export function useRoute(): { tab: Tab; subject: string | undefined } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener('hashchange', () => setHash(location.hash)), []);
  const [, tab = '', subject] = hash.split('/');
  return { tab: Object.hasOwn(TABS, tab) ? (tab as Tab) : 'board', subject: subject ? decoded(subject) : undefined };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
