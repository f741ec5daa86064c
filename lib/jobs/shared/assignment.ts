import type { DeskJob, WorkJob } from '../../domain/job.ts';
import type { Pull } from '../../domain/pull.ts';
import type { TicketDetails } from '../../domain/ticket.ts';
import type { PartialWorld } from '../../domain/world.ts';
import type { Thread } from '../../github/thread.ts';
import { decideAgain, type Redecision, whyNotStart } from '../../plan/decide-again.ts';
import { type Assessment, assess } from '../../plan/evidence.ts';
import { folderOf } from '../../plan/housekeeping.ts';
import type { Authorship } from '../../plan/messages.ts';
import { pushBlockKey } from '../../plan/push-blocks.ts';
import { digest } from '../../text/format.ts';
import { plain } from '../../text/markdown.ts';
import { trackerOf } from '../../trackers/tracker.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import { type JobContext, JobEnd } from './context.ts';
import { pushBlocked, readAuthorship, whyNoCommits } from './conventions.ts';
import { rereadPull } from './reread.ts';

export type PullJob = WorkJob & { pr: number };

/** A pull request, its ticket and its worktree, as they stand when the job starts. */
export interface Assignment extends Thread, Assessment {
  job: PullJob;
  ticket: TicketDetails | null;
  decision: Redecision;
  worktree: Worktree;
  /** The branch's commit on GitHub. */
  tip: string;
}

export async function readAssignment(context: JobContext, job: PullJob): Promise<Assignment> {
  const { world, ticket, ...thread } = await rereadPull(context, job);
  const { pull } = thread;
  if (ticket && pull.state === 'open') await trackerOf(context.trackers, job.key).link(ticket, pull);
  endUnlessWanted(context, job, world);
  await announceMove(context, pull);
  const assessment = assess(pull, world.policy, world.now, world.remote.pulls);
  const opened = await openWorktree(context, folderOf(pull.branch), pull.branch, pull.base, trunkOf(pull, assessment));
  const decision = decideAgain(job, world);
  return { job, ticket, decision, ...thread, ...assessment, ...opened };
}

async function announceMove({ place, github }: JobContext, { number, state, head }: Pull): Promise<void> {
  if (!place?.movedFrom || state !== 'open') return;
  const [from, to] = [plain(place.movedFrom), plain(place.machine)];
  const text = `**Moved to another machine.** ${from} was offline, busy or unable to do the work, so ${to} continues from the pushed branch, in a fresh session. Anything that was not pushed stays on ${from}.`;
  await github.postMarker(number, { kind: 'moved', job: `move-${digest(`${from} ${to} ${head}`)}` }, text);
}

/** The branch that its changes will end up on. A layer's own base is an agent's work, which no person has merged. */
function trunkOf({ base }: Pull, { layer, lower }: Assessment): string {
  return lower.at(-1)?.base ?? layer?.base ?? base;
}

/** The assignment of a job that will push. */
export interface ChangeAssignment extends Assignment {
  authorship: Authorship;
}

/** Ends the job, before an agent is paid, if no commit could be pushed. */
export async function readChangeAssignment(context: JobContext, job: PullJob): Promise<ChangeAssignment> {
  const assignment = await readAssignment(context, job);
  const base = trunkOf(assignment.pull, assignment);
  const rules = await context.github.readRules(assignment.pull.branch);
  const authorship = await readAuthorship(context, { label: job.label, base, rules });
  const problem = await whyNoCommits(context, authorship);
  if (problem) throw pushBlocked(context, job, problem);
  context.journal.recordPushBlock(pushBlockKey(job), null);
  return { ...assignment, authorship };
}

/** The probe that planned the job is some seconds old, so `plan` is asked again before anything is spent. */
export function endUnlessWanted({ id }: JobContext, job: WorkJob | DeskJob, world: PartialWorld): void {
  const reason = whyNotStart({ id, job }, world);
  if (reason) throw new JobEnd('cut', `no longer needed: ${reason}`);
}

/** A branch's worktree, up to date, and the commit that GitHub has for the branch. */
export async function openWorktree(
  { workspace, journal }: JobContext,
  folder: string,
  branch: string,
  base: string,
  trunk = base,
): Promise<{ worktree: Worktree; tip: string }> {
  journal.recordWorktree(folder, branch);
  const worktree = workspace.worktree(folder, base, trunk);
  return { worktree, ...(await worktree.open(branch)) };
}

export async function prepareWorktree(
  { workspace, journal, env, signal, confine, warm }: JobContext,
  worktree: Worktree,
): Promise<void> {
  const onStart = (command: string): void => journal.report({ type: 'step', text: `Setting up: ${command}` });
  await workspace.prepare(worktree, { env, signal, confine, warm, onStart });
  workspace.connectHooks(worktree);
}
