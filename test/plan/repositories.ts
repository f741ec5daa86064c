import { distribute } from '../../lib/plan/distribute.ts';
import { type Scene, world } from './worlds.ts';

export const NAMES = ['api', 'web', 'docs'];

export function routing(claims = {}, byDefault: string | null = null) {
  const repositories = NAMES.map((name) => {
    return { name, repo: `acme/${name}`, projects: [], labels: [], teams: [], ...claims[name] };
  });
  return { repositories, byDefault };
}

export function hints(more: object = {}) {
  const team = { name: 'Engineering', key: 'ENG' };
  return { label: 'ENG-1', labels: [], lines: [], answer: [], project: null, parent: null, team, ...more };
}

interface Gate extends Pick<Scene, 'tickets' | 'unanswered' | 'policy' | 'local' | 'agent'> {
  /** The repositories that each ticket's description names, by its number. */
  names?: Record<number, string[]>;
  /** What a person answered when asked. */
  answers?: Record<number, string[]>;
  byDefault?: string;
  api?: Scene & { isBroken?: boolean };
  web?: Scene;
  docs?: Scene;
}

/** The worlds of three repositories, with the board shared out as a probe does it. */
export function worlds({
  tickets = [],
  unanswered = [],
  names = {},
  answers = {},
  agent,
  byDefault,
  policy,
  local,
  ...own
}: Gate) {
  const all = NAMES.map((name) => {
    const { isBroken, ...scene } = own[name] ?? {};
    const repo = `acme/${name}`;
    const pulls =
      scene.pulls?.map((pull) => ({ ...pull, repo, url: `https://github.example/${repo}/${pull.number}` })) ?? [];
    const settings = { ...policy, ...scene.policy, repo, repoName: name };
    return { ...world({ ...scene, pulls, policy: settings, local: { ...local, ...scene.local } }), isBroken };
  });
  const read = [...tickets, ...unanswered].map(({ key }) => [
    key,
    hints({ label: key, lines: names[key.slice(4)] ?? [], answer: answers[key.slice(4)] ?? [] }),
  ]);
  const board = { tickets, unanswered, agent, skipped: [], warnings: [], hints: Object.fromEntries(read) };
  return distribute(board, all, routing({}, byDefault)).map((part, index) => {
    return { ...all[index]!, remote: { ...all[index]!.remote, ...part } };
  });
}
