// The real adapters and the real plan, against both stand-ins. Only the model's turn is left out.
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startLinear } from '../../demo/linear/index.ts';
import type { Fault, Logged } from '../../demo/server.ts';
import { isOnPull, type TicketComment, type UnansweredComment } from '../../lib/domain/comment.ts';
import { ServiceError } from '../../lib/domain/errors.ts';
import { newBody } from '../../lib/github/body.ts';
import { renderOpening } from '../../lib/github/markers.ts';
import { type GitHubReading, probeGitHub } from '../../lib/github/probe.ts';
import { ownThread, postMarker } from '../../lib/github/writes.ts';
import { saveReadings } from '../../lib/jobs/readings.ts';
import type { Services } from '../../lib/jobs/services.ts';
import { doChore } from '../../lib/loop/chores.ts';
import { observe } from '../../lib/loop/observe.ts';
import type { Job } from '../../lib/plan/actions.ts';
import { plan } from '../../lib/plan/plan.ts';
import { userPause } from '../../lib/store/facts.ts';
import { updateRecord } from '../../lib/store/records.ts';
import { resolveBoard } from '../../lib/trackers/linear/board.ts';
import { readBrief } from '../../lib/trackers/linear/brief.ts';
import { connectLinear } from '../../lib/trackers/linear/client.ts';
import { readDirectory } from '../../lib/trackers/linear/directory.ts';
import { type LinearReading, probeLinear } from '../../lib/trackers/linear/probe.ts';
import { answerOnTicket, claimTicket } from '../../lib/trackers/linear/writes.ts';
import { load } from '../config/load.ts';
import { bench } from '../github/bench.ts';
import { bench as linearBench, minutesAgo } from '../linear/bench.ts';
import { open } from '../store/bench.ts';
import { scratch } from '../support/scratch.ts';
import { world } from './worlds.ts';

const NIGHTS = 16;

const step = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom('conversation', 'review', 'line', 'our ticket', 'another ticket') },
  { weight: 4, arbitrary: fc.constantFrom('probe', 'probe', 'work') },
  { weight: 2, arbitrary: fc.constantFrom('restart', 'delete the store', 'close') },
  { weight: 2, arbitrary: fc.record({ fault: fc.constantFrom<Fault>('outage', 'lost'), after: fc.nat(3) }) },
);

/** One pull request of ours, its ticket, and a ticket that is nobody's. Each night has a workspace and a PR of its own. */
async function startNight({ site, github, me, mate }: Awaited<ReturnType<typeof bench>>) {
  const board = await startLinear();
  onTestFinished(() => board.close());
  const ada = board.addUser({ name: 'Ada' });
  const team = board.addTeam({ name: 'Engineering', key: 'ENG' });
  const ours = board.addIssue({ team, title: 'Ours', state: 'In Progress', assignee: ada });
  const other = board.addIssue({ team, title: 'Other' });
  const api = connectLinear(ada.key, `${board.url}/graphql`, { spentUntil: () => 0, spend: () => {} });
  const { settings } = load('LINEAR_API_KEY=key\nLO_TEAM=ENG\nLO_TIER1=me');
  const linear = {
    api,
    board: resolveBoard(settings, await readDirectory(api)),
    trigger: '@orchestrator',
    claim: { title: 'Taken', url: site.url },
    redact: (text) => text,
  };
  site.pulls.length = 0;
  const body = newBody(
    renderOpening({ key: ours.id, label: 'ENG-1', assignee: ada.id, since: 0 }, null, undefined),
    '',
  );
  const pull = site.openPull(me, { branch: ours.id, draft: true, body });
  const { policy } = world({ policy: { tiers: [[ada.id]], repliesPerHour: 1_000 } });

  const asked: string[] = [];
  let readings: { github?: GitHubReading; linear?: LinearReading } = {};
  /** What each running worker read and has yet to answer. After a restart, it starts over from the first. */
  const workers = new Map<string, { job: Job; notes: UnansweredComment[]; posted: number }>();

  async function notesFor(job: Job): Promise<UnansweredComment[]> {
    if (job.kind === 'desk') return [job.note];
    return [
      ...(await ownThread(github, pull.number)).pull.unanswered,
      ...(await readBrief(linear, ours.id))!.unanswered,
    ];
  }

  async function probe(): Promise<void> {
    const keys = [ours.id];
    readings.github = await probeGitHub(github, readings.github);
    readings.linear = await probeLinear(linear, { policy, openKeys: keys, allKeys: keys, since: 0 }, readings.linear);
    const running = [...workers].map(([id, { job }]) => ({ id, job, startedAt: 0, rssBytes: 0, stopping: false }));
    for (const job of plan(world({ ...readings.github, ...readings.linear, policy, local: { running } })).jobs) {
      if (job.kind === 'reply' || job.kind === 'desk')
        workers.set(job.key, { job, notes: await notesFor(job), posted: 0 });
    }
  }

  /** Each worker posts one answer, or ends. */
  async function work(): Promise<void> {
    for (const [key, worker] of workers) {
      const note = worker.notes[worker.posted];
      const text = `Answer to ${note?.body.split(/\s/).at(-1)}`;
      if (!note) workers.delete(key);
      else if (isOnPull(note)) await postMarker(github, pull.number, { kind: 'answer', acks: [note.id] }, text, note);
      else await answerOnTicket(linear, (note as TicketComment).key, note, text);
      worker.posted++;
    }
  }

  function question(): string {
    asked.push(`question-${asked.length}`);
    return `@orchestrator ${asked.at(-1)}`;
  }

  function failOnce(fault: Fault, after: number): void {
    let left = after;
    const decide = ({ writes }: Logged) => ((writes || fault === 'outage') && left-- === 0 ? fault : undefined);
    site.fault = board.fault = decide;
  }

  const actions = {
    conversation: () => site.comment(pull, mate, question()),
    review: () => site.review(pull, mate, { body: question() }),
    line: () => site.lineComment(pull, mate, question(), { path: `changes/${ours.id}.txt`, line: 1 }),
    'our ticket': () => board.addComment(ours, ada, question()),
    'another ticket': () => board.addComment(other, ada, question()),
    close: () => pull.state === 'open' && site.closePull(pull, mate),
    probe,
    work,
    restart() {
      for (const worker of workers.values()) worker.posted = 0;
    },
    'delete the store'() {
      readings = {};
      workers.clear();
    },
  };

  async function untilRest(): Promise<void> {
    site.fault = board.fault = () => undefined;
    do {
      while (workers.size > 0) await work();
      await probe();
    } while (workers.size > 0);
  }

  const answered = () =>
    [...pull.comments, ...pull.lineComments, ...board.workspace.comments].flatMap(
      ({ body }) => /Answer to (\S+)/.exec(body)?.[1] ?? [],
    );
  return { actions, failOnce, untilRest, asked, answered };
}

test('however comments, probes, restarts and failures interleave, each comment is answered exactly once', async () => {
  const github = await bench();
  const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 24 }), async (steps) => {
    const { actions, failOnce, untilRest, asked, answered } = await startNight(github);
    for (const next of steps) {
      try {
        if (typeof next === 'string') await actions[next]();
        else failOnce(next.fault, next.after);
      } catch (error) {
        if (!(error instanceof ServiceError && error.kind === 'temporary')) throw error;
      }
    }
    await untilRest();
    expect(answered().sort()).toEqual(asked.sort());
  });
  await fc.assert(property, { seed: 1, numRuns: NIGHTS });
});

test.each(['after', 'before'])(
  'plain comments on a ticket that was parked %s its claim are answered, although no slot was free at first',
  async (when) => {
    const { github, site: repository } = await bench();
    repository.pulls.length = 0;
    const { site, linear, ticket, bob } = await linearBench();
    const config = { stateDir: scratch(), settings: {} };
    const store = open(config.stateDir);
    const { policy } = world({ policy: { tiers: linear.board.tiers, bytesPerAgent: 1, diskFloorBytes: 0 } });
    const services = { config, identity: {}, store, github, linear, policy, redact: String } as unknown as Services;
    async function tick() {
      const { world, readings } = await observe(services);
      saveReadings(store, readings);
      const { chores, jobs } = plan(world);
      for (const chore of chores) await doChore(services, chore);
      return jobs;
    }

    const issue = ticket('a');
    if (when === 'after') await claimTicket(linear, issue.id, null);
    updateRecord(store, issue.id, () => ({ hold: { kind: 'parked', at: minutesAgo(5) } }));
    const comments = [9, 2, 1].map((n) => site.addComment(issue, bob, `${n} ago`, { createdAt: minutesAgo(n) }));
    userPause.write(store, true);
    expect([await tick(), comments.map(({ reactions }) => reactions.length)]).toEqual([[], [0, 1, 1]]);

    userPause.write(store, undefined);
    for (const body of ['2 ago', '1 ago']) {
      const jobs = await tick();
      expect(jobs).toMatchObject([{ kind: 'desk', note: { body } }, { kind: 'author' }]);
      if (jobs[0].kind === 'desk') await answerOnTicket(linear, issue.id, jobs[0].note, 'Trying again');
    }
    expect(await tick()).toMatchObject([{ kind: 'author' }]);
  },
);
