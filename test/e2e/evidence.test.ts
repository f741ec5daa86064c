import { expect, test } from 'vitest';
import { result } from '../../demo/model/moves.ts';
import { partOf, ticketOf } from '../../demo/script/reading.ts';
import { marksOn, night } from '../support/night.ts';
import { seedMark, seedPull } from '../support/seed.ts';

const NO_SLOTS = { LO_RAM_PER_AGENT: '1000000' };

test('each missing piece of evidence holds a pull request in draft', async () => {
  const stage = await night({ settings: NO_SLOTS });
  const { github } = stage;
  const seed = (title: string, state: 'written' | 'reviewed') => seedPull(stage, title, { state });
  const lacking = {
    review: seed('Pushed to after its review', 'reviewed'),
    fix: seed('Has a finding', 'written'),
    screenshot: seed('Is visible', 'written'),
    conflict: seed('Conflicts', 'reviewed'),
    ci: seed('Is being tested', 'reviewed'),
  };
  const whole = seed('Lacks nothing', 'reviewed');
  const { review, fix, screenshot, conflict, ci } = lacking;
  github.commit({
    branch: review.pull.branch,
    files: { 'more.txt': 'more' },
    message: 'More',
    user: stage.teammate.github,
  });
  seedMark(stage, fix.pull, { kind: 'review', head: fix.pull.head, findings: 1 });
  seedMark(stage, screenshot.pull, { kind: 'review', head: screenshot.pull.head, findings: 0, visible: true });
  github.commit({ branch: 'main', files: { [conflict.file]: 'Something else\n' }, message: 'Clash' });
  const running = github.addCheck(ci.pull.head, { name: 'lint', status: 'queued' });

  await stage.start();
  await stage.ready(whole.issue);
  await stage.atRest();
  const { items } = await stage.json('status');
  // An unreviewed commit may be a visible one, and an open finding is a failed review.
  const lacks = { review: ['review', 'screenshot'], fix: ['review', 'fix'] };
  for (const [piece, { pull }] of Object.entries(lacking)) {
    const pieces = lacks[piece] ?? [piece];
    const { evidence } = items.find(({ pr }) => pr === pull.number);
    expect(Object.keys(evidence).filter((name) => !evidence[name].holds)).toEqual(pieces);
    expect(pull.body.match(/^- \[ \]/gm)).toHaveLength(pieces.length);
    expect(pull.isDraft).toBe(true);
  }
  expect(screenshot.pull.body).toMatch(/no browser was found.*LO\\?_BROWSER.*LO\\?_SCREENSHOTS=off/);

  Object.assign(running, { status: 'completed', conclusion: 'success' });
  await stage.ready(ci.issue);
  await stage.json('stop');
  stage.configure({ LO_SCREENSHOTS: 'off' });
  await stage.start();
  await stage.ready(screenshot.issue);
  await stage.atRest();
  expect(screenshot.pull.body).toContain('⚠️ **screenshot**: waived');
});

test('a question gets its answer and no diff, git repairs what it can, and the third failed repair parks', async () => {
  const stage = await night({
    lines(turn) {
      if (partOf(turn) !== 'author') return;
      const suggestions = ['Round down.', 'Round to even.'];
      return result({ status: 'finding', report: 'It rounds half up.', suggestions, visible: false });
    },
  });
  const { github, linear, model } = stage;
  const question = stage.ticket('How do we round?');

  // GitHub knows nothing of merge drivers, so it sees a conflict where git sees none.
  github.commit({ branch: 'main', files: { '.gitattributes': 'changes/* merge=union\n' }, message: 'Keep both' });
  const mergeable = seedPull(stage, 'Git can merge this');
  github.commit({ branch: 'main', files: { [mergeable.file]: 'Something else\n' }, message: 'Clash' });

  const hopeless = seedPull(stage, 'Always red', { state: 'reviewed' });
  for (const _ of [1, 2]) seedMark(stage, hopeless.pull, { kind: 'repair', cause: 'ci' });
  const fail = (sha: string) => github.addCheck(sha, { name: 'lint', conclusion: 'failure', log: 'No semicolon' });
  const green = github.ci;
  github.ci = (run) => (run.pull === hopeless.pull ? void fail(run.sha) : green(run));
  fail(hopeless.pull.head);

  await stage.start();
  await stage.atRest();

  const answer = await stage.opened(question);
  expect([answer.isDraft, github.changedFiles(answer), marksOn(answer)]).toEqual([true, [], ['finding']]);
  expect(answer.body).toMatch(/It rounds half up.*1\. Round down.*2\. Round to even/s);
  expect(linear.commentsOf(question)[0].body).toContain('It rounds half up.');

  expect(marksOn(mergeable.pull).slice(3)).toEqual(['draft', 'repair', 'ready']);
  expect(model.turns.map((turn) => ticketOf(turn).label)).not.toContain(mergeable.issue.identifier);

  expect(marksOn(hopeless.pull).slice(2)).toEqual(['repair', 'repair', 'repair', 'parked']);
  expect(hopeless.pull.comments.at(-1)!.body).toContain('after 3 repairs');
});
