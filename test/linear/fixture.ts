import { onTestFinished } from 'vitest';
import type { IssueSeed } from '../../demo/linear/board.ts';
import { startLinear } from '../../demo/linear/index.ts';
import type { Policy } from '../../lib/domain/world.ts';
import { startOf } from '../../lib/plan/blockers.ts';
import type { ProbeScope } from '../../lib/plan/probe-scope.ts';
import { whyNotTake } from '../../lib/plan/queue.ts';
import { type BoardSettings, resolveBoard } from '../../lib/trackers/linear/board.ts';
import { connectLinear } from '../../lib/trackers/linear/client.ts';
import { readDirectory } from '../../lib/trackers/linear/directory.ts';
import type { Linear } from '../../lib/trackers/linear/linear.ts';
import { appLogin, tokenInMemory } from '../../lib/trackers/linear/login.ts';
import { type LinearReading, probeLinear } from '../../lib/trackers/linear/probe.ts';
import { LinearTracker } from '../../lib/trackers/linear/tracker.ts';
import { world } from '../plan/worlds.ts';

const COLUMNS = ['Backlog', { name: 'Todo later', type: 'unstarted' }, 'Todo', 'In Progress', 'In Review', 'Done'];
const SETTINGS = {
  LO_TEAM: 'ENG',
  LO_TEAM_KEYS: [],
  LO_TIER1: ['me'],
  LO_TIER2: [],
  LO_LINEAR_USERS: [],
  LO_READY_STATUS: 'Todo',
  LO_WORKING_STATUS: 'In Progress',
};

export const minutesAgo = (minutes: number) => Date.now() - minutes * 60_000;

/** The stand-in with our team and another, and the adapter connected to it with Ada's key, or as the agent. */
export async function fixture(settings: Partial<BoardSettings> = {}, rules: Partial<Policy> = {}, asAgent = false) {
  const site = await startLinear();
  onTestFinished(() => site.close());
  const [ada, bob] = [site.addUser({ name: 'Ada' }), site.addUser({ name: 'Bob' })];
  const team = site.addTeam({ name: 'Engineering', key: 'ENG', states: COLUMNS });
  const otherTeam = site.addTeam({ name: 'Design', key: 'DES' });
  const limits = new Map<string, number>();
  const app = site.addApp('Nightshift');
  const login = asAgent ? appLogin(app, `${site.url}/graphql`, tokenInMemory()) : ada.key;
  const api = connectLinear(login, `${site.url}/graphql`, {
    spentUntil: (name) => limits.get(name) ?? 0,
    spend: (name, until) => void limits.set(name, until),
  });
  const linear: Linear = {
    api,
    board: resolveBoard({ ...SETTINGS, ...settings }, await readDirectory(api)),
    trigger: '@orchestrator',
    claim: { title: '🌙 Taken for acme/shop', url: 'https://example.com/acme/shop/pulls#linear-orchestrator' },
    lastSessions: () => last?.asAgent?.sessions,
    redact: (text) => text.replaceAll(ada.key, '[redacted]'),
  };
  const policy = { ...world().policy, tiers: linear.board.tiers, ...rules };
  let last: LinearReading | undefined;

  /** Goes on from the last probe, as the gate does, and leaves only its own requests in the log. */
  async function probe(interest: Partial<ProbeScope> = {}) {
    site.requests.length = 0;
    last = await probeLinear(
      linear,
      { policy, openKeys: [], allKeys: [], since: 0, isOwed: () => true, ...interest },
      last,
    );
    return last;
  }

  return {
    ...{ site, tracker: new LinearTracker(linear), linear, api, app, limits, ada, bob, otherTeam, probe },
    ticket: (title: string, seed: Partial<IssueSeed> = {}) =>
      site.addIssue({ team, title, assignee: ada, creator: bob, ...seed }),
    requests: () => site.requests.map(({ name }) => name),
    /** Why each ticket in sight is left alone, by its title. Null for one that can be taken. */
    verdicts: async (interest?: Partial<ProbeScope>) =>
      Object.fromEntries(
        (await probe(interest)).tickets.map((one) => [
          one.title,
          whyNotTake(one, policy, startOf(one, world()).refusal),
        ]),
      ),
    unanswered: async (interest?: Partial<ProbeScope>) =>
      (await probe(interest)).unanswered.map(({ body }) => body).sort(),
  };
}
