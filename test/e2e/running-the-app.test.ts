import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ruleset } from '../../demo/github/rules.ts';
import { bash, call } from '../../demo/model/moves.ts';
import { blocksOf, partOf, ticketOf } from '../../demo/script/reading.ts';
import { blocked, commit, done } from '../../demo/script/results.ts';
import { sandboxProblem } from '../../lib/bridge/sandbox.ts';
import { tagPrefix } from '../../lib/config/layout.ts';
import { taggedProcesses } from '../../lib/machine/tagged.ts';
import { browser } from '../support/browser.ts';
import { eventually, marksOn, type Night, night } from '../support/night.ts';
import { seedMark, seedPull } from '../support/seed.ts';

const hasSandbox = process.env.CI === 'true' || !(await sandboxProblem({ PATH: process.env.PATH! }));
const BLANK = "document.body.replaceChildren(); throw new Error('no shelves');";

/** A reviewed pull request that users will see, and that changes these files. */
function seedVisible(stage: Night, title: string, files: Record<string, string>) {
  const { pull } = seedPull(stage, title, { state: 'written' });
  const head = stage.github.commit({ branch: pull.branch, files, message: title });
  seedMark(stage, pull, { kind: 'review', head, findings: 0, visible: true });
  return pull;
}

test.skipIf(!browser)(
  'a page that is no evidence goes to the agent, and screenshots survive a refused upload',
  async () => {
    const stage = await night({
      lines(turn) {
        if (partOf(turn) !== 'page') return;
        if (ticketOf(turn).title === 'Crashes') return blocked('Why does it crash?');
        return [
          bash('git checkout origin/main -- public/app.js && echo "h1 { color: gold }" >> public/style.css'),
          bash(
            '(node server.js > /dev/null 2>&1 &); until curl -so /dev/null localhost:$PORT; do sleep 0.1; done; echo $PORT',
          ),
          call('mcp__browser__browser_navigate', { url: `http://localhost:${turn.calls[1]?.output.trim()}/` }),
          commit('Bring the page back'),
          done('The page shows again.'),
        ];
      },
    });
    const { github, model, dir, stateDir } = stage;
    const checkout = join(dir, 'checkout');
    mkdirSync(checkout);
    execFileSync('git', ['init', '--quiet', checkout]);
    writeFileSync(join(checkout, 'secret.env'), 'SHOP_KEY=1\n');
    stage.configure({
      LO_BROWSER: browser,
      LO_REPO: checkout,
      LO_COPY_FILES: 'secret.env',
      LO_SETUP_COMMAND: 'cp secret.env installed',
      LO_APP_COMMAND: 'test -f installed && node server.js',
    });
    github.uploadsRefused = true;
    const blank = seedVisible(stage, 'Goes blank', { 'public/app.js': BLANK });
    const same = seedVisible(stage, 'Looks the same', { 'public/unused.css': 'p {}' });
    const crashing = seedVisible(stage, 'Crashes', { 'server.js': "throw new Error('no till');" });
    await stage.start();
    await stage.atRest();

    const repairOf = (title: string) =>
      model.turns.findLast((turn) => partOf(turn) === 'page' && ticketOf(turn).title === title)!;
    expect(blocksOf(repairOf('Crashes'), 'problem')[0]).toContain('no till');
    expect([crashing.isDraft, marksOn(crashing).slice(2)]).toEqual([true, ['screenshot', 'blocked']]);

    expect(blocksOf(repairOf('Goes blank'), 'problem')[0]).toContain('no shelves');
    expect(repairOf('Goes blank').calls[2].output).toContain('Corner Shop');
    expect(marksOn(blank).slice(2)).toEqual(['screenshot', 'repair', 'recheck', 'screenshot', 'ready']);
    const pictures = [...blank.body.matchAll(/\/blob\/(\w+)\/(\w+\.png)/g)];
    expect(pictures.map(([, sha, file]) => github.readFile(sha, file)?.slice(1, 4))).toEqual(['PNG', 'PNG']);
    expect(github.changedFiles(blank).toSorted()).toEqual([`changes/${blank.branch}.txt`, 'public/style.css']);
    expect(blank.body).not.toContain('identical');

    expect([same.isDraft, same.body]).toEqual([false, expect.stringContaining('Before and after are identical')]);
    await eventually(async () => (await taggedProcesses(tagPrefix(stateDir))).length === 0);
  },
);

test.skipIf(!browser || !hasSandbox)(
  'in the sandbox, set-up and the app cannot read the .env, and screenshots are taken',
  async () => {
    const stage = await night();
    const cannotRead = `! grep -q LO_SANDBOX '${stage.envFile}'`;
    stage.configure({
      LO_SANDBOX: '1',
      LO_BROWSER: browser,
      LO_SETUP_COMMAND: `${cannotRead} && touch installed`,
      LO_APP_COMMAND: `${cannotRead} && test -f installed && node server.js`,
    });
    const pull = seedVisible(stage, 'Turns gold', { 'public/style.css': 'h1 { color: gold }' });
    await stage.start();
    await stage.atRest();

    expect(marksOn(pull).slice(2)).toEqual(['screenshot', 'ready']);
    await eventually(async () => (await taggedProcesses(tagPrefix(stage.stateDir))).length === 0);
  },
);

test('when set-up fails, no model is called, and the pull request shows the end of its log', async () => {
  const stage = await night({ settings: { LO_SETUP_COMMAND: 'echo "no space $((1 + 1))" >&2; exit 3' } });
  const issue = stage.ticket('Write a note');
  await stage.start();
  const pull = await stage.opened(issue);
  await eventually(() => marksOn(pull).includes('parked'));

  expect(pull.comments.at(-1)!.body).toContain('no space 2');
  expect(stage.model.requests).toEqual([]);
  const { stdout, exitCode } = await stage.cli('doctor');
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/! Screenshots visible changes will stay drafts/)]);
});

test('screenshots go stale when a visible file changes, and only then', async () => {
  const stage = await night();
  const [restyled, documented] = ['public/style.css', 'README.md'].map((file) => {
    const pull = seedVisible(stage, `Then changes ${file}`, { 'public/style.css': 'h1 { color: gold }' });
    seedMark(stage, pull, { kind: 'screenshot', head: pull.head });
    stage.github.commit({ branch: pull.branch, files: { [file]: '/* Later */' }, message: 'Later' });
    return pull;
  });
  await stage.start();
  await stage.atRest();

  expect([restyled.isDraft, documented.isDraft]).toEqual([true, false]);
  expect(restyled.body).toContain('- [ ] **screenshot**');
});

test.skipIf(!browser)('a refused push of a screenshot parks at once, in the words of GitHub', async () => {
  const stage = await night({ settings: { LO_BROWSER: browser, LO_APP_COMMAND: 'node server.js' } });
  const { github } = stage;
  github.uploadsRefused = true;
  const parameters = { restricted_file_paths: ['**/*.png'] };
  github.rulesets.push(ruleset([{ type: 'file_path_restriction', parameters }], ['~ALL']));
  const pull = seedVisible(stage, 'Gold', { 'public/style.css': 'h1 { color: gold }' });
  await stage.start();
  await stage.atRest();
  expect([marksOn(pull).slice(2), github.refusedPushes.length]).toEqual([['parked'], 1]);
  expect(pull.comments.at(-1)?.body).toContain('File path is restricted');
});
