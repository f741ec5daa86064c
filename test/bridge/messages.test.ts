import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { bash, delegate, result, say, serverError, steps, together } from '../../demo/model/moves.ts';
import { done, finished, fixture, until } from './fixture.ts';

/** An inbox whose `post` resolves once the bridge has taken the text. */
function mailbox() {
  const waiting: string[] = [];
  async function post(text: string) {
    waiting.push(text);
    await vi.waitUntil(() => waiting.length === 0, { timeout: 30_000, interval: 10 });
  }
  return { post, inbox: () => waiting.splice(0) };
}

test('a prompt that names a file with @, or starts with /clear, stays text', async () => {
  const { run, file, model } = await fixture([done]);
  const prompt = `/clear @${file('state/worktrees/eng-1/notes.txt', 'marmalade')} \`id\` $(id)`;
  expect((await run({ prompt })).status).toEqual(finished);
  const mention = prompt.replace('/clear', 'See');
  await run({ prompt: mention });
  expect(model.turns.map((turn) => turn.prompt)).toEqual([prompt, mention]);
  expect(model.turns.at(-1)!.text).not.toContain('marmalade');
});

test.each(['opus', 'claude-sonnet-4-5'])('a message handed in during a tool reaches %s in that turn', async (name) => {
  const { post, inbox } = mailbox();
  const { run, file, model, calls } = await fixture([]);
  const message = `Stop, wrong approach.\n\nSee @${file('state/worktrees/eng-1/notes.txt', 'marmalade')}`;
  model.script = async (turn) => {
    if (turn.calls.length > 0) return done;
    await post(message);
    return bash('echo working');
  };
  expect((await run({ inbox, model: name })).status).toEqual(finished);
  expect(model.turns).toHaveLength(2);
  expect(model.turns[1]).toMatchObject({ prompt: 'Do the work.', handedIn: [message] });
  expect(model.turns[1].text).not.toContain('marmalade');
  expect(calls()).toMatchObject([{ output: 'working' }]);
});

test('each message handed in during a last reply starts another turn, and the last result wins', async () => {
  const { post, inbox } = mailbox();
  const next = { 'Do the work.': 'One more thing', 'One more thing': 'And another' };
  const { run } = await fixture(async ({ prompt }) => {
    if (next[prompt]) await post(next[prompt]);
    return result({ answer: prompt });
  });
  const onStart = vi.fn();
  expect(await run({ inbox, onStart })).toMatchObject({
    status: { kind: 'result', value: { answer: 'And another' } },
    tokens: { input: 3000, output: 300 },
  });
  expect(onStart).toHaveBeenCalledOnce();
});

test.each([
  ['ends without a result, the earlier result stands', say('Noted.'), finished],
  ['is interrupted, the session is left to be resumed', serverError(), { kind: 'interrupted' }],
])('if the turn for a late message %s', async (_, move, status) => {
  const { post, inbox } = mailbox();
  const { run, env, model } = await fixture(async ({ prompt }) => {
    if (prompt === 'Thanks') return move;
    await post('Thanks');
    return done;
  });
  expect((await run({ inbox, env: { ...env, CLAUDE_CODE_MAX_RETRIES: '0' } })).status).toMatchObject(status);
  expect(model.turns.at(-1)!.prompt).toBe('Thanks');
});

test('two subagents work at once, each in its own lane', async () => {
  const { run, cwd, activity, model } = await fixture((turn) => {
    if (turn.prompt === 'Do the work.') {
      return steps(turn, [together(delegate('backend', 'api'), delegate('frontend', 'page')), done]);
    }
    const other = join(cwd, turn.prompt === 'api' ? 'page' : 'api');
    return steps(turn, [bash(`touch ${turn.prompt}; ${until(other)}; echo built ${turn.prompt}`), say('Built.')]);
  });
  const subagents = {
    backend: { description: 'Server code', prompt: 'You write servers.' },
    frontend: { description: 'Browser code', prompt: 'You write pages.' },
  };
  expect(await run({ subagents })).toMatchObject({ status: finished, tokens: { input: 6000 } });
  for (const [lane, task] of Object.entries({ backend: 'api', frontend: 'page' })) {
    expect(activity.filter((entry) => entry.lane === lane)).toMatchObject([
      { type: 'tool', summary: expect.stringContaining(`touch ${task}`) },
      { type: 'tool-result', text: `built ${task}` },
      { type: 'message', text: 'Built.' },
    ]);
    expect(model.turns.find(({ prompt }) => prompt === task)!.system).toContain(subagents[lane].prompt);
  }
});

test('a long text is cut between words, and says so', async () => {
  const { run, activity } = await fixture([together(say(`${'word '.repeat(798)}ghp_0123456789abcdef tail`), done)]);
  await run();
  expect(activity[0]).toEqual({ type: 'message', text: `${'word '.repeat(798)}… (25 more characters)` });
});
