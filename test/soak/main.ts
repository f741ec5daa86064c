// A night of real processes on the stand-ins, in which much goes wrong, and an audit of what came of it.
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { execa } from 'execa';
import { obtainClaude } from '../../demo/claude.ts';
import { Cluster } from '../../demo/machines.ts';
import { untilAtRest } from '../../demo/rest.ts';
import type { Logged } from '../../demo/server.ts';
import { openStage, type Stage } from '../../demo/stage.ts';
import { HOW_TO_GET_TEMPORAL, hasTemporal } from '../../demo/temporal.ts';
import { tagPrefix } from '../../lib/config/layout.ts';
import { endTagged } from '../../lib/machine/tagged.ts';
import { installSdk } from '../../lib/runners/temporal/sdk.ts';
import { type JobRow, jobsSince } from '../../lib/store/jobs.ts';
import { Store } from '../../lib/store/store.ts';
import { hasSmallDisks, withSmallDisk } from '../support/small-disk.ts';
import { type Audit, audit } from './audit.ts';
import { stoppedFor, wrongCharges } from './charges.ts';
import { diceFor } from './dice.ts';
import { watchPromotions } from './evidence.ts';
import { Havoc } from './havoc.ts';
import { MACHINE_SETTINGS, MachineHavoc } from './machine-havoc.ts';
import { allPulls, type Cue, fillBoard, speakOnCue } from './people.ts';
import { leakedProcesses } from './processes.ts';
import { Routes } from './routes.ts';
import { slowCi, soakScript } from './script.ts';
import { Stacks } from './stacks.ts';
import { DISK_MB, Troubles } from './troubles.ts';

/** With no write for this long, whatever is not done never will be. It is longer than any back-off. */
const STALL_MS = 240_000;
const LOOK_MS = 500;
const PROGRESS_MS = 30_000;
/** A worker leaves a moment after its job has ended. */
const EXIT_MS = 5_000;
/** The longest time limit of a request, and some time for a busy machine. */
const GIVE_UP_MS = 75_000;

function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const options = new Command('npm run soak --')
  .option('--seed <n>', 'which night to play', whole, 1)
  .option('--tickets <n>', 'how many tickets', (text) => Math.max(1, whole(text)), 30)
  .option('--comments <n>', 'how many comments', whole, 60)
  .option('--machines <n>', 'run the jobs on this many workers, through Temporal', whole, 0)
  .addOption(new Option('--small-disk-in <dir>').hideHelp())
  .parse()
  .opts<{ seed: number; tickets: number; comments: number; machines: number; smallDiskIn?: string }>();

/** The state folder that fills up: the gate's, or that of the first machine. */
const smallDiskOf = (dir: string): string => join(dir, options.machines > 0 ? 'machines/worker-1' : '', 'state');

/** Only a new process can be given a disk of its own, so the soak starts itself again. */
async function playOnSmallDisk(dir: string): Promise<never> {
  mkdirSync(smallDiskOf(dir), { recursive: true });
  const command = withSmallDisk(smallDiskOf(dir), DISK_MB, [...process.argv, '--small-disk-in', dir]);
  const soak = execa('unshare', command, { stdio: 'inherit', reject: false, forceKillAfterDelay: false });
  interrupted.signal.addEventListener('abort', () => soak.kill());
  const { exitCode = 1 } = await soak;
  if (exitCode === 0) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  process.exit(exitCode);
}

async function setStage(dir: string): Promise<Stage> {
  const stage = await openStage(dir, soakScript(options.seed, dir), await obtainClaude());
  stage.shell.TMPDIR = join(dir, 'tmp');
  mkdirSync(stage.shell.TMPDIR);
  // Only a subscription has a usage limit.
  const login = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy-login-for-the-scripted-model' };
  stage.configure({ ...login, LO_BROWSER: 'off', LO_WEB_PORT: 'off', LO_POLL_SECONDS: '2', LO_STACK_DEPTH: '4' });
  return stage;
}

async function addMachines(stage: Stage): Promise<MachineHavoc> {
  if (!hasTemporal()) throw new Error(`--machines needs a Temporal server. ${HOW_TO_GET_TEMPORAL}`);
  await installSdk(() => {});
  stage.configure(MACHINE_SETTINGS);
  const cluster = await Cluster.open(stage);
  while (cluster.machines.length < options.machines) cluster.add({ LO_MAX_AGENTS: '2' });
  return new MachineHavoc(cluster, diceFor(options.seed, 'machines'));
}

/** Until all is done and has stayed so, or nothing moves any more. */
async function play(stage: Stage, cues: Cue[], stacks: Stacks, interrupted: AbortSignal): Promise<void> {
  const { github, linear } = stage;
  const lastWrite = (): number =>
    Math.max(startedAt, ...[github, linear].map(({ requests }) => requests.findLast(({ writes }) => writes)?.at ?? 0));
  let waiting = cues;
  const progress = setInterval(() => {
    const pulls = allPulls(stage);
    const ready = pulls.filter(({ isDraft }) => !isDraft).length;
    console.log(`${seconds()} s: ${ready} of ${pulls.length} ready, ${waiting.length} comments to come`);
  }, PROGRESS_MS);
  const isDone = (): boolean =>
    waiting.length === 0 && Object.values(auditAll(stage, cues, stacks)).flat().length === 0;
  while (!interrupted.aborted && Date.now() - lastWrite() < STALL_MS) {
    waiting = speakOnCue(stage, waiting);
    stacks.play();
    routes.answer();
    if (isDone()) {
      await untilAtRest(stage, AbortSignal.any([interrupted, AbortSignal.timeout(STALL_MS)]));
      if (isDone()) break;
    }
    await sleep(LOOK_MS);
  }
  clearInterval(progress);
}

function auditAll(stage: Stage, cues: Cue[], stacks: Stacks): Audit {
  const unplayed = stacks.isPlayed ? [] : ['a stack never got to be merged, or reopened'];
  return {
    ...audit(stage, [...cues, ...stacks.remarks], routes.homes),
    'questions about the repository, too many or too few': routes.offences(),
    'broken stacks': [...unplayed, ...stacks.offences()],
  };
}

const waitedMs = ({ at, endedAt = Date.now() }: Logged): number => endedAt - at;

/** A trouble that met no job proves nothing. */
function missedTroubles({ counts, hanging }: Troubles, jobs: JobRow[]): string[] {
  const { disk, account } = stoppedFor(jobs);
  const seen = {
    'the usage limit': counts.limited > 0,
    "the account's refusal": account > 0,
    'a full disk': disk > 0 || !options.smallDiskIn,
    'a request that hangs': hanging.some(({ fault }) => fault === 'hang'),
    'a body that stalls': hanging.some(({ fault }) => fault === 'stall'),
    ...Object.fromEntries(
      Object.entries(machines?.counts ?? {}).map(([name, count]) => [`machines: ${name}`, count > 0]),
    ),
  };
  return Object.entries(seen).flatMap(([name, isSeen]) => (isSeen ? [] : [name]));
}

function report(stage: Stage, { counts }: Havoc, troubles: Troubles, jobs: JobRow[], found: Audit): void {
  const { github, linear, owner } = stage;
  const { limited, refused, filled } = troubles.counts;
  const { disk, account } = stoppedFor(jobs);
  const waits = troubles.hanging.map(({ fault, request }) => `${fault} ${Math.round(waitedMs(request) / 1000)} s`);
  console.log(`
Seed ${options.seed}: ${options.tickets} tickets and ${options.comments} comments, in ${seconds()} s
  ${allPulls(stage).length} pull requests (${github.sites.map(({ repo, pulls }) => `${pulls.length} in ${repo}`).join(', ')})
  ${stacks.issues.length} of them in stacks, and ${linear.issues.filter(({ creator }) => creator === owner.linear).length} for follow-up tickets
  ${counts.requests} requests: ${counts.outage} failed, ${counts.lost} lost their response, and ${counts.cut} half of it
  ${waits.length} requests hung, until given up: ${waits.join(', ')}
  SIGKILL: the gate ${counts.gate}, a worker ${counts.worker}, Claude Code ${counts.claude}, everything ${counts.all}
  the usage limit refused ${limited}
  the account refused ${refused}, which stopped ${account} jobs
  ${options.smallDiskIn ? `the disk filled ${filled} time, which stopped ${disk} jobs` : 'the disk was NOT filled: that needs Linux with user namespaces'}
`);
  if (machines) {
    const { frozen, dead, restarted, server } = machines.counts;
    const moves = allPulls(stage).flatMap(({ comments }) => comments.filter(({ body }) => body.includes('kind:moved')));
    const replaced = jobs.filter(({ error }) => /stopped answering|did not come back/.test(error ?? ''));
    console.log(`  machines: ${frozen} frozen, ${dead} dead, ${restarted} restarted; the server killed ${server}
  ${replaced.length} jobs were given up with their machine, and pull requests moved ${moves.length} times
`);
  }
  for (const [heading, offences] of Object.entries(found)) {
    console.log([`${String(offences.length).padStart(3)} ${heading}`, ...offences].join('\n      '));
  }
}

const startedAt = Date.now();
const seconds = (): number => Math.round((Date.now() - startedAt) / 1000);
const interrupted = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupted.abort());

const dir = options.smallDiskIn ?? realpathSync(mkdtempSync(join(tmpdir(), 'lo-soak-')));
if (!options.smallDiskIn && hasSmallDisks()) await playOnSmallDisk(dir);
const stage = await setStage(dir);
const routes = new Routes(stage);
for (const site of stage.github.sites) site.ci = slowCi(site);
const unproven = watchPromotions(stage.github);
const cues = fillBoard(stage, routes, diceFor(options.seed, 'board'), options);
const stacks = new Stacks(stage, routes, diceFor(options.seed, 'stacks'));
const troubles = new Troubles(stage, options, options.smallDiskIn && smallDiskOf(dir));
const machines = options.machines > 0 ? await addMachines(stage) : undefined;
const sites = [stage, ...(machines?.machines ?? [])];
const havoc = new Havoc(stage, options.seed, troubles, machines);
// Other processes see the small disk only through this one.
const root = options.smallDiskIn ? `/proc/${process.pid}/root` : '';
console.log(`Seed ${options.seed}. The gate's log is ${root}${join(stage.stateDir, 'gate.log')}`);

await play(stage, cues, stacks, interrupted.signal);
await havoc.end();
await sleep(EXIT_MS);
const jobs = jobsSince(Store.peek(stage.stateDir), 0);
const found: Audit = {
  ...auditAll(stage, cues, stacks),
  'pull requests ready without evidence': unproven,
  'leaked processes': await leakedProcesses(stage, sites),
  'tickets charged for what was not their fault': wrongCharges(jobs),
  'requests with no time limit': troubles.hanging
    .filter(({ request }) => waitedMs(request) > GIVE_UP_MS && !machines?.hasJustThawed(request.endedAt ?? 0))
    .map(({ request }) => request.name),
  'troubles that did not happen': missedTroubles(troubles, jobs),
};
await endTagged((tag) => sites.some(({ stateDir }) => tag.startsWith(tagPrefix(stateDir))));
await stage.close();
report(stage, havoc, troubles, jobs, found);
if (Object.values(found).flat().length === 0) {
  if (!options.smallDiskIn) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
} else {
  // The small disk goes with this process.
  if (options.smallDiskIn) cpSync(smallDiskOf(dir), join(dir, 'state-at-the-end'), { recursive: true });
  console.log(`\nThe night's files are kept in ${stage.dir}`);
  process.exitCode = 1;
}
