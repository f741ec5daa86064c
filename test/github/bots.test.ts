import { expect, test } from 'vitest';
import { reviewBots } from '../../demo/github/review-bots.ts';
import { EVERYTHING, fixture, LINE, LONG_AGO } from './fixture.ts';

const remark = (text: string) => ({ ...LINE, text });

test("summaries, skips, quota notes, praise and replies are no findings, and nor are a person's words", async () => {
  const { site, pull, read } = await fixture();
  const { codeRabbit, copilot, bugbot } = reviewBots(site);
  codeRabbit.skipDraft(pull);
  codeRabbit.review(pull, []);
  copilot.runOutOfQuota(pull);
  copilot.review(pull, []);
  bugbot.review(pull, []);
  const [praise] = copilot.review(pull, [remark('Nice work!')]);
  codeRabbit.reply(pull, praise);
  site.lineComment(pull, site.addUser({ login: 'Copilot', permission: 'none' }), 'It overflows.', LINE);
  expect(await read()).toMatchObject({ botFindings: [], unanswered: [] });
});

test('each bot’s findings are read without its orders, buttons and hidden text, until they are judged', async () => {
  const { site, github, mate, pull, read } = await fixture();
  const { codeRabbit, copilot, bugbot } = reviewBots(site);
  codeRabbit.review(pull, [remark('One')], [{ path: 'a.txt', line: 1, text: 'Two' }]);
  const [three] = copilot.review(pull, [remark('Three')]);
  bugbot.review(pull, [remark('Four')]);
  const texts = async () => (await read()).botFindings.map(({ text }) => /One|Two|Three|Four/.exec(text)[0]).sort();
  const { botFindings, unanswered } = await read();
  expect([await texts(), unanswered]).toEqual([['Four', 'One', 'Three', 'Two'], []]);
  expect(botFindings).toContainEqual(expect.objectContaining({ author: 'Copilot', where: 'changes/fix.txt:1' }));
  expect(JSON.stringify(botFindings)).not.toMatch(/do exactly|Fix in Cursor|LOCATIONS|Review details/);
  expect(JSON.stringify(await github.probe(EVERYTHING))).not.toMatch(/One|Two|Three|Four/);

  pull.updatedAt = LONG_AGO;
  const last = await github.probe(EVERYTHING);
  site.requests.length = 0;
  expect((await github.probe(EVERYTHING, last)).pulls[0].botFindings).toHaveLength(4);
  expect(site.requests).toHaveLength(1);

  const acks = botFindings.filter(({ author }) => author.startsWith('coderabbit')).map(({ id }) => id);
  await github.postMarker(1, { kind: 'advice', head: pull.head, judged: pull.head, acks }, 'Declined.');
  site.lineComment(pull, mate, 'Please fix this.', { replyTo: three });
  expect(await texts()).toEqual(['Four']);
});

test('a listed bot steers under both of its names, and an unlisted one still advises', async () => {
  const { site, pull, read, unanswered } = await fixture({ steerers: ['copilot-pull-request-reviewer[bot]'] });
  const { copilot, bugbot } = reviewBots(site);
  copilot.review(pull, [remark('Rename it')]);
  bugbot.review(pull, [remark('It overflows')]);
  expect(await unanswered()).toContain('Rename it');
  expect((await read()).botFindings).toMatchObject([{ author: 'cursor[bot]' }]);
});
