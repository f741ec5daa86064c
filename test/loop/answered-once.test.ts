// The real adapters and the real plan, against both stand-ins. Only the model's turn is left out.
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startLinear } from '../../demo/linear/index.ts';
import type { Fault, Logged } from '../../demo/server.ts';
import type { UnansweredComment } from '../../lib/domain/comment.ts';
import { ServiceError } from '../../lib/domain/errors.ts';
import type { Job } from '../../lib/domain/job.ts';
import { newBody } from '../../lib/github/body.ts';
import { renderOpening } from '../../lib/github/markers.ts';
import type { GitHubReading } from '../../lib/github/probe.ts';
import { doChore } from '../../lib/loop/chores.ts';
import { observe } from '../../lib/loop/observe.ts';
import { subjectOf } from '../../lib/plan/actions.ts';
import { isOnTicket } from '../../lib/plan/comments.ts';
import { plan } from '../../lib/plan/plan.ts';
import { LocalRunner } from '../../lib/runners/local/runner.ts';
import { userPause } from '../../lib/store/facts.ts';
import { updateRecord } from '../../lib/store/records.ts';
import { resolveBoard } from '../../lib/trackers/linear/board.ts';
import { connectLinear } from '../../lib/trackers/linear/client.ts';
import { readDirectory } from '../../lib/trackers/linear/directory.ts';
import type { LinearReading } from '../../lib/trackers/linear/probe.ts';
import { LinearTracker } from '../../lib/trackers/linear/tracker.ts';
import { TaskTracker } from '../../lib/trackers/tasks/tracker.ts';
import { load } from '../config/load.ts';
import { EVERYTHING, fixture } from '../github/fixture.ts';
import { fixture as linearFixture, minutesAgo } from '../linear/fixture.ts';
import { world } from '../plan/worlds.ts';
import { open } from '../store/fixture.ts';
import { gateOver } from '../support/gate.ts';
import { scratch } from '../support/scratch.ts';

const NIGHTS = 16;

const step = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom('conversation', 'review', 'line', 'our ticket', 'another ticket') },
  { weight: 4, arbitrary: fc.constantFrom('probe', 'probe', 'work') },
  { weight: 2, arbitrary: fc.constantFrom('restart', 'delete the store', 'close') },
  { weight: 2, arbitrary: fc.record({ fault: fc.constantFrom<Fault>('outage', 'lost'), after: fc.nat(3) }) },
);

/** One pull request of ours, its ticket, and a ticket that is nobody's. Each night has a workspace and a PR of its own. */
async function startNight({ site, github, me, mate }: Awaited<ReturnType<typeof fixture>>) {
  const board = await startLinear();
  onTestFinished(() => board.close());
  const ada = board.addUser({ name: 'Ada' });
  const team = board.addTeam({ name: 'Engineering', key: 'ENG' });
  const ours = board.addIssue({ team, title: 'Ours', state: 'In Progress', assignee: ada });
  const other = board.addIssue({ team, title: 'Other' });
  const api = connectLinear(ada.key, `${board.url}/graphql`, { spentUntil: () => 0, spend: () => {} });
  const { settings } = load('LINEAR_API_KEY=key\nLO_TEAM=ENG\nLO_TIER1=me');
  const tracker = new LinearTracker({
    api,
    board: resolveBoard(settings, await readDirectory(api)),
    trigger: '@orchestrator',
    claim: { title: 'Taken', url: site.url },
    redact: (text) => text,
  });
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
  const workers = new Map<string, { job: Job; comments: UnansweredComment[]; posted: number }>();

  async function commentsFor(job: Job): Promise<UnansweredComment[]> {
    if (job.kind === 'desk') return [job.comment];
    return [...(await github.read(pull.number)).pull.unanswered, ...(await tracker.read(ours.id))!.unanswered];
  }

  async function probe(): Promise<void> {
    const keys = [ours.id];
    readings.github = await github.probe(EVERYTHING, readings.github);
    readings.linear = await tracker.probe({ policy, openKeys: keys, allKeys: keys, ...EVERYTHING }, readings.linear);
    const running = [...workers].map(([id, { job }]) => ({ id, job, startedAt: 0, rssBytes: 0, stopping: false }));
    for (const job of plan(world({ ...readings.github, ...readings.linear, policy, local: { running } })).jobs) {
      if (job.kind === 'reply' || job.kind === 'desk')
        workers.set(subjectOf(job).key, { job, comments: await commentsFor(job), posted: 0 });
    }
  }

  /** Each worker posts one answer, or ends. */
  async function work(): Promise<void> {
    for (const [key, worker] of workers) {
      const comment = worker.comments[worker.posted];
      const text = `Answer to ${comment?.body.split(/\s/).at(-1)}`;
      if (!comment) workers.delete(key);
      else if (!isOnTicket(comment))
        await github.postMarker(pull.number, { kind: 'answer', acks: [comment.id] }, text, comment);
      else await tracker.answer(comment, text);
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
  const github = await fixture();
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
    const { github, site: repository } = await fixture();
    repository.pulls.length = 0;
    const { site, linear, tracker, ticket, bob } = await linearFixture();
    const config = { stateDir: scratch(), settings: {}, repositories: [] };
    const store = open(config.stateDir);
    const { policy } = world({ policy: { tiers: linear.board.tiers, bytesPerAgent: 1, diskFloorBytes: 0 } });
    const trackers = { board: tracker, tasks: new TaskTracker(store) };
    const runner = new LocalRunner(config, store);
    const services = { config, identity: {}, store, runner, github, trackers, policy, redact: String };
    async function tick() {
      const { worlds, save } = await observe(gateOver(services));
      save();
      const { chores, jobs } = plan(...worlds);
      for (const chore of chores) await doChore(services, chore);
      return jobs;
    }

    const issue = ticket('a');
    if (when === 'after') await tracker.claim({ key: issue.id });
    updateRecord(store, issue.id, () => ({ hold: { kind: 'parked', at: minutesAgo(5) } }));
    const comments = [9, 2, 1].map((n) => site.addComment(issue, bob, `${n} ago`, { createdAt: minutesAgo(n) }));
    userPause.write(store, true);
    expect([await tick(), comments.map(({ reactions }) => reactions.length)]).toEqual([[], [0, 1, 1]]);

    userPause.write(store, undefined);
    for (const body of ['2 ago', '1 ago']) {
      const jobs = await tick();
      expect(jobs).toMatchObject([{ kind: 'desk', comment: { body } }, { kind: 'author' }]);
      if (jobs[0].kind === 'desk') await tracker.answer(jobs[0].comment, 'Trying again');
    }
    expect(await tick()).toMatchObject([{ kind: 'author' }]);
  },
);
