import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { bash, call, write } from '../../demo/model/moves.ts';
import { done, finished, fixture } from './fixture.ts';

const read = (path: string) => call('Read', { file_path: path });
const refusals = (calls: { isError: boolean }[]) => calls.map(({ isError }) => isError);
const generous = {
  allowed: ['Edit', 'Write(./**)', 'Bash', 'WebFetch'],
  disallowed: [],
  permissionMode: 'acceptEdits',
};

test('an editing turn runs commands, and its file tools stay within its folder', async () => {
  const { run, root, cwd, file, play, calls } = await fixture([]);
  play(
    bash('node -p 6*7'),
    write(join(cwd, 'src/new.txt'), 'new'),
    read(file('images (1), [new]/mock.txt', 'a mock-up')),
    write(join(root, 'outside.txt'), 'no'),
    write(join(root, 'images (1), [new]/more.txt'), 'no'),
    read(file('elsewhere.txt', 'private')),
    done,
  );
  await run({ readableDirs: [join(root, 'images (1), [new]')] });
  expect(refusals(calls())).toEqual([false, false, false, true, true, true]);
  expect(calls()[0].output).toBe('42');
  expect(existsSync(join(cwd, 'src/new.txt'))).toBe(true);
});

test('a folder behind a link can be read, as the temp folder is on macOS', async () => {
  const { run, root, file, play, calls } = await fixture([]);
  file('private/var/images/mock.txt', 'a mock-up');
  symlinkSync(join(root, 'private/var'), join(root, 'var'));
  play(read(join(root, 'var/images/mock.txt')), read(join(root, 'private/var/images/mock.txt')), done);
  await run({ readableDirs: [join(root, 'var/images')] });
  expect(refusals(calls())).toEqual([false, false]);
});

test('a denied file or folder cannot be read, even if the operator allows all reading', async () => {
  const { run, root, file, play, calls, model } = await fixture([]);
  const env = file('my [work] (old)/.env', 'KEY=marmalade');
  play(
    read(file('open.txt', 'KEY=public')),
    call('Grep', { pattern: 'KEY=', path: root, output_mode: 'content' }),
    read(env),
    read(file('keys/deep/id', 'KEY=marmalade')),
    done,
  );
  const tools = { allowed: ['Read', 'Grep'], disallowed: [], permissionMode: 'dontAsk' };
  await run({ tools, denyRead: [env, join(root, 'keys')] });
  expect(refusals(calls())).toEqual([false, false, true, true]);
  expect(calls()[1].output).toContain('KEY=public');
  expect(model.turns.at(-1)!.text).not.toContain('marmalade');
});

test('a reading turn runs tests, and has no editing tools whatever the operator allows', async () => {
  const { run, cwd, play, calls, model } = await fixture([]);
  play(bash('node -p 6*7'), write(join(cwd, 'new.txt'), 'new'), done);
  await run({ access: 'read', tools: generous });
  expect(calls()).toMatchObject([{ output: '42' }, { isError: true }]);
  expect(readdirSync(cwd)).toEqual([]);
  expect(model.turns[0].tools.filter((name) => /Edit|Write|Agent|Cron/.test(name))).toEqual([]);
});

test('an inspecting turn reads files and history, and changes nothing whatever the operator allows', async () => {
  const { run, cwd, env, file, play, calls } = await fixture([]);
  const readme = file('state/worktrees/eng-1/README.md', 'Hello');
  const git = 'git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Begin';
  execFileSync('sh', ['-c', git], { cwd, env });
  const looks = [bash('git log --oneline'), bash('git show HEAD'), read(readme), call('Glob', { pattern: '*.md' })];
  const changes = ['touch a', 'git log --output=b', 'git log > c', 'git branch d', 'node -p 1'].map(bash);
  play(...looks, ...changes, write(join(cwd, 'e'), ''), done);
  await run({ access: 'inspect', tools: generous });
  expect(refusals(calls())).toEqual([...looks.map(() => false), ...changes.map(() => true), true]);
  expect(calls()[0].output).toContain('Begin');
  expect(readdirSync(cwd)).toEqual(['.git', 'README.md']);
});

test("the operator's rules add a tool and take commands away", async () => {
  const { run, calls, model } = await fixture([bash('git init -q'), bash('git push origin main'), done]);
  await run({ tools: { allowed: ['WebFetch'], disallowed: ['Bash(git push *)', 'Glob'], permissionMode: 'dontAsk' } });
  expect(calls()).toMatchObject([{ isError: false }, { output: expect.stringContaining('denied') }]);
  expect(model.turns[0].text).toContain('WebFetch');
  expect(model.turns[0].tools).not.toContain('Glob');
});

test("an MCP server's tools can be called, its secret is on no command line, and a dead one is reported", async () => {
  const { run, file, calls, activity } = await fixture([
    call('mcp__team_notes__recall', {}),
    bash('tr "\\0" " " < /proc/$CLAUDE_PID/cmdline || ps -ww -o args= -p $CLAUDE_PID'),
    done,
  ]);
  const dead = { command: 'false' };
  file('state/worktrees/eng-1/.mcp.json', JSON.stringify({ mcpServers: { fromRepository: dead } }));
  const args = [fileURLToPath(new URL('mcp-server.mjs', import.meta.url))];
  const mcpServers = { 'team.notes': { command: process.execPath, args, env: { NOTES_TOKEN: 'marmalade' } }, dead };
  const onStart = vi.fn();
  expect((await run({ mcpServers, onStart })).status).toEqual(finished);
  expect(calls()[0].output).toBe('I was given marmalade');
  expect(calls()[1].output).toContain('--mcp-config');
  expect(calls()[1].output).not.toContain('marmalade');
  expect(onStart).toHaveBeenCalledWith({ failedServers: ['dead'] });
  expect(activity).toContainEqual({ type: 'warning', text: 'MCP server dead did not connect' });
});

test("our skills load beside the repository's and the user's, with their files", async () => {
  const { run, root, file, play, calls, model } = await fixture([]);
  const skill = (path: string, body: string) => file(`${path}/SKILL.md`, `---\ndescription: A test\n---\n${body}`);
  skill('operator/sentinel', 'From the operator');
  skill('bundled/sentinel', 'Overridden');
  skill('bundled/strategy', 'From the bundle');
  skill('home/.claude/skills/mine', 'From the user');
  skill('state/worktrees/eng-1/.claude/skills/local', 'From the repository');
  file('operator/sentinel/phrase.txt', 'marmalade');
  play(...['sentinel', 'strategy', 'mine', 'local'].map((name) => call('Skill', { skill: name })));
  const loadSkills = model.script;
  model.script = (turn) => {
    if (turn.calls.length < 4) return loadSkills(turn);
    const folder = turn.calls[0].output.match(/Base directory for this skill: (.*)/)![1];
    return turn.calls.length === 4 ? read(join(folder, 'phrase.txt')) : done;
  };
  await run({ access: 'inspect', skillDirs: ['operator', 'bundled', 'absent'].map((name) => join(root, name)) });
  const texts = ['From the operator', 'From the bundle', 'From the user', 'From the repository', 'marmalade'];
  expect(calls().map(({ output }) => output)).toEqual(texts.map((text) => expect.stringContaining(text)));
  expect(existsSync(join(root, 'operator/sentinel/phrase.txt'))).toBe(true);
});
