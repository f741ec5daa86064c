import { expect, test } from 'vitest';
import { runsTests } from '../../demo/github/index.ts';
import { playTeammate } from '../../demo/night/play.ts';
import { fillBoard, nightScript } from '../../demo/night/stories.ts';
import { blocksOf, partOf, ticketOf } from '../../demo/script/reading.ts';
import { browser } from '../support/browser.ts';
import { eventually, marksOn, type Night, night } from '../support/night.ts';

// One night is paid for, and then looked at from every side.
test("the demo's night", async () => {
  const firstTurns = new Map<string, object>();
  const stage: Night = await night({
    settings: {
      LO_CHECK_COMMAND: undefined,
      LO_POLL_SECONDS: '1',
      ...(browser ? { LO_BROWSER: browser } : { LO_SCREENSHOTS: 'off' }),
    },
    lines(turn) {
      const { label } = ticketOf(turn);
      if (label && !firstTurns.has(label)) firstTurns.set(label, stateOf(stage, label));
      return nightScript(turn);
    },
  });
  stage.github.ci = runsTests(stage.github);
  fillBoard(stage);
  const teammate = playTeammate(stage, () => {});
  const { jobs } = await stage.start();
  await stage.atRest().finally(() => clearInterval(teammate));

  expect(jobs.map(({ label }) => label)).toEqual(['ENG-1', 'ENG-2', 'ENG-3', 'ENG-4', 'ENG-5', 'ENG-7']);
  for (const before of firstTurns.values()) expect(before).toEqual({ column: 'In Progress', isDraft: true, files: [] });
  aBugIsFoundAndFixed(stage);
  reviewersGetClaimsAndEvidenceButNoReasoning(stage);
  redCiIsRepairedAndARequestIsReworked(stage);
  aConflictSendsItBackToDraft(stage);
  aQuestionBlocksAndATeammatesTicketIsLeft(stage);
  await aVisibleChangeGetsScreenshots(stage);
  await aPlanEndsAsAReadyStack(stage);
  nothingIsForcedOrPushedToTheBase(stage);
  await stopListsTheReadyOnesFirst(stage);
  await idleIsFree(stage);
});

function pullOf({ linear, pullsOf }: Night, label: string) {
  const pulls = pullsOf(linear.issue(label));
  expect(pulls).toHaveLength(1);
  return pulls[0];
}

function stateOf(stage: Night, label: string) {
  const pull = pullOf(stage, label);
  return {
    column: stage.linear.issue(label).state.name,
    isDraft: pull.isDraft,
    files: stage.github.changedFiles(pull),
  };
}

function aBugIsFoundAndFixed(stage: Night) {
  const { github, linear, model } = stage;
  const pull = pullOf(stage, 'ENG-1');
  expect(marksOn(pull)).toEqual(['work', 'review', 'fix', 'recheck', 'ready', 'answer']);
  const reviewer = model.turns.findLast((turn) => partOf(turn) === 'review' && ticketOf(turn).label === 'ENG-1')!;
  expect(reviewer.calls[0].output).toContain('787.5');
  expect(github.readFile('main', 'src/discount.js')).toContain('Math.floor');
  expect(pull.body).toContain('Half a cent is rounded down');
  expect(pull.body).toMatch(/^## What and why\n\nNew customers.*^- \[x\] No dependency was added/ms);
  expect(pull.body).not.toContain('# Problem');
  const fixPass = model.turns.find((turn) => partOf(turn) === 'fix')!;
  for (const words of ['got 787.5 cents', 'Round it.']) expect(fixPass.prompt.split(words)).toHaveLength(2);
  expect(blocksOf(fixPass, 'commands')[0]).toMatch(/CI=1: npm test\n.*: node server.js\n/);
  expect(linear.attachmentsOf(linear.issue('ENG-1')).map(({ url }) => url)).toContainEqual(
    expect.stringMatching(`/pull/${pull.number}$`),
  );

  const followUp = linear.issue('ENG-10');
  expect(followUp.description).toContain('> List the discount codes in the README.');
  expect(followUp.description).toContain(`/pull/${pull.number}`);
  expect(followUp.description).not.toContain('Thanks');
  expect([pullOf(stage, 'ENG-10').isDraft, followUp.state.name]).toEqual([false, 'In Review']);
}

function reviewersGetClaimsAndEvidenceButNoReasoning({ model }: Night) {
  const turns = model.turns.filter((turn) => ticketOf(turn).label === 'ENG-1');
  const [reviewer, author] = [true, false].map((is) =>
    turns.filter((turn) => ['review', 'recheck'].includes(partOf(turn)) === is),
  );
  expect(new Set(author.map(({ sessionId }) => sessionId))).toEqual(new Set([author[0].sessionId]));
  expect(reviewer[0].sessionId).not.toBe(author[0].sessionId);
  expect(reviewer[0].text).toContain('+export function applyDiscount');
  expect(blocksOf(reviewer[0], 'author-claims')[0]).toContain('printed on the flyer');
  expect(blocksOf(reviewer[0], 'orchestrator-saw')[0]).toMatch(/`npm test` passed.*they fail.*CI: /s);
  const recheck = reviewer.at(-1)!;
  expect(recheck.sessionId).not.toBe(reviewer[0].sessionId);
  expect(blocksOf(recheck, 'open-findings')[0]).toMatch(/half a cent.*The author's answer \(fixed\)/s);
  expect(blocksOf(recheck, 'commits')[0].match(/^commit \w+\n.*/gm)).toEqual([expect.stringContaining('Round a')]);
  for (const words of ['# Write the change', 'Rules live in src/, each', 'Added the rule']) {
    expect(author.at(-1)!.text).toContain(words);
    for (const { system, text } of reviewer) expect(system + text).not.toContain(words);
  }
}

function redCiIsRepairedAndARequestIsReworked(stage: Night) {
  const pull = pullOf(stage, 'ENG-2');
  expect(marksOn(pull)).toEqual(['work', 'review', 'repair', 'recheck', 'ready', 'draft', 'work', 'review', 'ready']);
  expect(stage.model.turns.find((turn) => partOf(turn) === 'ci')!.prompt).toContain('localhost:undefined');
  const [thread] = blocksOf(stage.model.turns.find((turn) => partOf(turn) === 'rework')!, 'thread');
  expect(thread).toMatch(
    /^you, .*\n.*First version.*^a reviewer, \S+\n {2}\*\*Review of.*^the orchestrator, \S+\n {2}\*\*Ready/ms,
  );
  expect(pull.lineComments.slice(-2)).toMatchObject([
    { body: expect.stringContaining('I will change it') },
    { body: expect.stringContaining('**Fixed**') },
  ]);
  expect(stage.github.readFile(pull.head, 'src/links.js')).toContain("'/#'");
  expect(pull.isDraft).toBe(false);
}

function aConflictSendsItBackToDraft(stage: Night) {
  const pull = pullOf(stage, 'ENG-3');
  expect(marksOn(pull)).toEqual(['work', 'review', 'ready', 'draft', 'repair', 'recheck', 'ready']);
  expect(pull.comments[3].body).toContain('it conflicts with the base');
  expect(stage.github.readFile(pull.head, 'src/catalog.js')).toContain('id.trim().toLowerCase()');
  expect(pull.isDraft).toBe(false);
}

function aQuestionBlocksAndATeammatesTicketIsLeft(stage: Night) {
  const { linear, pullsOf } = stage;
  const pull = pullOf(stage, 'ENG-5');
  expect(pull.isDraft).toBe(true);
  expect(pull.body.split('🌙 opened by')[0]).toContain('Which payment provider');
  expect(linear.commentsOf(linear.issue('ENG-5'))[0].body).toContain('Which payment provider');
  expect([linear.issue('ENG-6').state.name, pullsOf(linear.issue('ENG-6'))]).toEqual(['Todo', []]);
}

async function aVisibleChangeGetsScreenshots(stage: Night) {
  const { github, cli } = stage;
  const pull = pullOf(stage, 'ENG-4');
  expect(pull.isDraft).toBe(false);
  const { stdout } = await cli('logs', 'ENG-4');
  expect(stdout).toContain('[backend] Edit: server.js');
  expect(stdout).toContain('[frontend] Edit: public/app.js');
  if (!browser) return expect(pull.body).toContain('waived by LO_SCREENSHOTS=off');

  const [, ...urls] = /!\[Before\]\((.*?)\) \| !\[After\]\((.*?)\)/.exec(pull.body)!;
  const [before, after] = urls.map((url) => github.uploads.find((upload) => upload.url === url)!.bytes);
  expect([before, after].map((png) => png.toString('latin1', 1, 4))).toEqual(['PNG', 'PNG']);
  expect(before.equals(after)).toBe(false);
  expect(github.changedFiles(pull).filter((file) => file.endsWith('.png'))).toEqual([]);
}

async function aPlanEndsAsAReadyStack(stage: Night) {
  const layers = ['ENG-7', 'ENG-8', 'ENG-9'].map((label) => pullOf(stage, label));
  expect(layers.map((pull) => [pull.isDraft, pull.base, stage.github.changedFiles(pull)[0]])).toEqual([
    [false, 'main', 'src/wrapping.js'],
    [false, layers[0].branch, 'src/gift.js'],
    [false, layers[1].branch, 'src/receipt.js'],
  ]);
  for (const [index, { body }] of layers.entries()) expect(body).toContain(`Layer ${index + 1} of 3`);
  for (const command of ['status', 'report']) {
    const { stdout } = await stage.cli(command);
    expect(stdout.match(/Stacked on #\d+/g)).toEqual(layers.slice(0, 2).map(({ number }) => `Stacked on #${number}`));
  }
}

function nothingIsForcedOrPushedToTheBase({ github, owner }: Night) {
  const ours = github.pushes.filter(({ login }) => login === owner.github.login);
  expect(ours.length).toBeGreaterThan(10);
  expect(ours.filter(({ ref, forced }) => forced || ref === 'refs/heads/main')).toEqual([]);
}

async function stopListsTheReadyOnesFirst({ json }: Night) {
  const { stopped, pulls } = await json('stop');
  expect(stopped).toBe(true);
  expect(pulls.map(({ stage }) => stage)).toEqual([...Array(7).fill('ready'), 'blocked']);
}

async function idleIsFree({ configure, start, atRest, github, linear, model, log }: Night) {
  configure({ LO_POLL_SECONDS: '0.001' });
  await start();
  await atRest();
  const [turns, logged] = [model.requests.length, log()];
  const from = [github, linear].map(({ requests }) => requests.length);
  await eventually(() => linear.requests.length >= from[1] + 100);

  const [toGitHub, toLinear] = [github, linear].map(({ requests }, index) => requests.slice(from[index]));
  expect(model.requests.length).toBe(turns);
  expect(Math.abs(toGitHub.length - toLinear.length)).toBeLessThanOrEqual(1);
  expect(new Set([...toGitHub, ...toLinear].map(({ name }) => name)).size).toBeLessThanOrEqual(2);
  expect(log()).toBe(logged);
}
