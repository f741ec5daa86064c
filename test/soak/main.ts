// A night of real processes on the stand-ins, in which much goes wrong, and an audit of what came of it.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError } from 'commander';
import { obtainClaude } from '../../demo/claude.ts';
import { untilAtRest } from '../../demo/rest.ts';
import { openStage, type Stage } from '../../demo/stage.ts';
import { tagPrefix } from '../../lib/config/layout.ts';
import { endTagged } from '../../lib/machine/tagged.ts';
import { type Audit, audit } from './audit.ts';
import { diceFor } from './dice.ts';
import { watchPromotions } from './evidence.ts';
import { Havoc } from './havoc.ts';
import { type Cue, fillBoard, speakOnCue } from './people.ts';
import { leakedProcesses } from './processes.ts';
import { slowCi, soakScript } from './script.ts';

/** With no write for this long, whatever is not done never will be. It is longer than any back-off. */
const STALL_MS = 240_000;
const LOOK_MS = 500;
const PROGRESS_MS = 30_000;
/** A worker leaves a moment after its job has ended. */
const EXIT_MS = 5_000;

function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const options = new Command('npm run soak --')
  .option('--seed <n>', 'which night to play', whole, 1)
  .option('--tickets <n>', 'how many tickets', (text) => Math.max(1, whole(text)), 30)
  .option('--comments <n>', 'how many comments', whole, 60)
  .parse()
  .opts<{ seed: number; tickets: number; comments: number }>();

async function setStage(dir: string): Promise<Stage> {
  const stage = await openStage(dir, soakScript(options.seed, dir), await obtainClaude());
  stage.github.ci = slowCi(stage);
  stage.shell.TMPDIR = join(dir, 'tmp');
  mkdirSync(stage.shell.TMPDIR);
  // Only a subscription has a usage limit.
  const login = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-login-for-the-scripted-model' };
  stage.configure({ ...login, LO_BROWSER: 'off', LO_WEB_PORT: 'off', LO_POLL_SECONDS: '2' });
  return stage;
}

/** Until all is done and has stayed so, or nothing moves any more. */
async function play(stage: Stage, cues: Cue[], interrupted: AbortSignal): Promise<void> {
  const { github, linear } = stage;
  const lastWrite = (): number =>
    Math.max(startedAt, ...[github, linear].map(({ requests }) => requests.findLast(({ writes }) => writes)?.at ?? 0));
  let waiting = cues;
  const progress = setInterval(() => {
    const ready = github.pulls.filter(({ isDraft }) => !isDraft).length;
    console.log(`${seconds()} s: ${ready} of ${github.pulls.length} ready, ${waiting.length} comments to come`);
  }, PROGRESS_MS);
  const isDone = (): boolean => waiting.length === 0 && Object.values(audit(stage, cues)).flat().length === 0;
  while (!interrupted.aborted && Date.now() - lastWrite() < STALL_MS) {
    waiting = speakOnCue(stage, waiting);
    if (isDone()) {
      await untilAtRest(stage, AbortSignal.any([interrupted, AbortSignal.timeout(STALL_MS)]));
      if (isDone()) break;
    }
    await sleep(LOOK_MS);
  }
  clearInterval(progress);
}

function report({ github, linear }: Stage, { counts }: Havoc, found: Audit): void {
  console.log(`
Seed ${options.seed}: ${options.tickets} tickets and ${options.comments} comments, in ${seconds()} s
  ${github.pulls.length} pull requests, ${linear.issues.length - options.tickets - 1} of them for follow-up tickets
  ${counts.requests} requests: ${counts.outage} failed, and ${counts.lost} lost their response
  SIGKILL: the gate ${counts.gate}, a worker ${counts.worker}, Claude Code ${counts.claude}, everything ${counts.all}
  the usage limit refused ${counts.limited}
`);
  for (const [heading, offences] of Object.entries(found)) {
    console.log([`${String(offences.length).padStart(3)} ${heading}`, ...offences].join('\n      '));
  }
}

const startedAt = Date.now();
const seconds = (): number => Math.round((Date.now() - startedAt) / 1000);
const interrupted = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupted.abort());

const stage = await setStage(realpathSync(mkdtempSync(join(tmpdir(), 'lo-soak-'))));
const unproven = watchPromotions(stage.github);
const dice = diceFor(options.seed, 'board');
const cues = fillBoard(stage, dice, options);
// Every ticket takes at least three requests to the model, so the limit is always reached.
const havoc = new Havoc(stage, options.seed, options.tickets * (1 + 2 * dice()));
console.log(`Seed ${options.seed}. The gate's log is ${join(stage.stateDir, 'gate.log')}`);

await play(stage, cues, interrupted.signal);
await havoc.end();
await sleep(EXIT_MS);
const found: Audit = {
  ...audit(stage, cues),
  'pull requests ready without evidence': unproven,
  'leaked processes': await leakedProcesses(stage),
};
await endTagged((tag) => tag.startsWith(tagPrefix(stage.stateDir)));
await stage.close();
report(stage, havoc, found);
if (Object.values(found).flat().length === 0) {
  rmSync(stage.dir, { recursive: true, force: true, maxRetries: 3 });
} else {
  console.log(`\nThe night's files are kept in ${stage.dir}`);
  process.exitCode = 1;
}
