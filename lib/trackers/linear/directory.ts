import type { LinearApi } from './client.ts';
import { readLists } from './lists.ts';

export interface Team {
  id: string;
  key: string;
  name: string;
}

export interface Column {
  id: string;
  name: string;
  type: string;
  position: number;
  team: { id: string };
}

export interface Person {
  id: string;
  name: string;
  displayName: string;
  email: string;
}

export interface Viewer extends Person {
  /** It is an OAuth app's user, and not a person. */
  app?: boolean;
  url?: string;
}

/** The names that settings may use. */
export interface Directory {
  me: Viewer;
  teams: Team[];
  columns: Column[];
  people: Person[];
}

const PERSON = 'id name displayName email';

/** It is read only at start, so it can afford 50,000 entries. */
const WHOLE = { filter: {}, first: 250, maxPages: 200 };

export async function readDirectory(api: LinearApi): Promise<Directory> {
  const { viewer } = await api.request<{ viewer: Viewer }>(`query Viewer { viewer { ${PERSON} app url } }`);
  const lists = await readLists<Omit<Directory, 'me'>>(api, 'Directory', {
    teams: { field: 'teams', ...WHOLE, select: 'id key name' },
    columns: { field: 'workflowStates', ...WHOLE, select: 'id name type position team { id }' },
    people: { field: 'users', ...WHOLE, select: PERSON },
  });
  return { me: viewer, ...lists, columns: lists.columns.toSorted((a, b) => a.position - b.position) };
}
