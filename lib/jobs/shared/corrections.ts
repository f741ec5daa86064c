// What happens between an agent's "done" and the push.

import type { z } from 'zod';
import type { SavedResult } from '../../domain/job.ts';
import type { Proof } from '../../domain/proof.ts';
import { allowedFiles } from '../../plan/answers.ts';
import { MAX_CORRECTIONS } from '../../plan/bounds.ts';
import { digest } from '../../text/format.ts';
import { paragraphs } from '../../text/markdown.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import type { ChangeAssignment } from './assignment.ts';
import { type JobContext, JobEnd } from './context.ts';
import { finishCommits, whyBadMessages } from './conventions.ts';
import { type Correction, checkCorrection, hitsCorrection, refusalCorrection } from './correction-texts.ts';
import { unfinished } from './denials.ts';
import { correctingTurn } from './editing-turn.ts';
import type { ChangeResult } from './results.ts';

/** What a job expects of its agent's result. */
export interface Expectation<T> {
  schema: z.ZodType<T>;
  /** What is wrong with a result that says "done", given the commit that it left. */
  objection(result: T, head: string): Promise<string | null>;
}

/** An agent's result, and the commits that it went from and to. */
export interface Unpushed<T> {
  result: T;
  start: string;
  head: string;
  /** How often the agent has been sent back. */
  corrections?: number;
  /** The last push that GitHub refused. */
  refused?: { reason: string; digest: string };
}

type Checked<T> = { unpushed: Unpushed<T>; proof?: Proof; scanned?: string };

/** Ends the job if the agent says "done" and is not. */
export async function acceptResult<T extends ChangeResult>(
  { worktree, tip }: ChangeAssignment,
  expected: Expectation<T>,
  result: T,
): Promise<Unpushed<T>> {
  const head = await worktree.head();
  const objection =
    result.status === 'done' && ((await whyUnfinished(worktree)) ?? (await expected.objection(result, head)));
  if (objection) throw unfinished(`The agent said that it was done, but ${objection}`, result.denials);
  return { result, head, start: tip };
}

async function whyUnfinished(worktree: Worktree): Promise<string | null> {
  const some = (files: string[]): string => files.slice(0, 10).join(', ');
  const conflicts = await worktree.conflicts();
  if (conflicts.length > 0) return `left conflicts in ${some(conflicts)}`;
  const loose = await worktree.uncommitted();
  return loose.length > 0 ? `left uncommitted files: ${some(loose)}` : null;
}

/** Scans and checks the agent's commits, and sends it back to what is wrong with them, a bounded number of times. */
export async function scanAndCheck<T extends ChangeResult>(
  context: JobContext,
  assignment: ChangeAssignment,
  expected: Expectation<T>,
  saved: SavedResult<Unpushed<T>>,
): Promise<Checked<T>> {
  const { journal, prover } = context;
  const { worktree, pull, comments, ticket, authorship } = assignment;
  if (saved.value.result.status !== 'done') return { unpushed: saved.value };
  // The worktree can have changed since an earlier job saved its result, as when a person's push conflicts with it.
  if (saved.id !== context.id && (await whyUnfinished(worktree))) {
    journal.dropResult();
    throw new JobEnd('cut', 'the worktree has changed since the result was saved, so the agent continues');
  }

  // First, because it changes the commits' ids, and the evidence must name those that are pushed.
  const newIds = await finishCommits(context, assignment, authorship);
  const unpushed = { ...saved.value, head: newIds.get(saved.value.head) ?? saved.value.head };
  const current = { ...saved, value: unpushed };
  if (newIds.size > 0) journal.saveResult(current);
  const { refused, corrections = 0 } = unpushed;
  if (refused && refused.digest === (await digestOfPush(worktree, refused.reason))) {
    const report = refusalCorrection(context, refused.reason).question;
    return { unpushed: { ...unpushed, result: { ...unpushed.result, status: 'blocked', report, denials: [] } } };
  }

  const allowed = allowedFiles([...comments, ...(ticket?.thread ?? [])]);
  const scanned = await worktree.head();
  const hits = (await prover.scan(worktree)).filter(
    ({ file, mayBeAllowed }) => !(mayBeAllowed && allowed.includes(file ?? '')),
  );
  const goBack = async (correction: Correction): Promise<Checked<T>> =>
    scanAndCheck(context, assignment, expected, await sendBack(context, assignment, expected, current, correction));
  const badMessages = hits.length > 0 ? null : await whyBadMessages(worktree, authorship);
  if (hits.length > 0 || badMessages) {
    journal.dropResult();
    await worktree.uncommit(pull.branch);
    return goBack(badMessages ? refusalCorrection(context, badMessages) : hitsCorrection(context, hits));
  }
  const proof = await prover.prove(worktree, unpushed.head);
  // What the agent was denied when it was last sent back to the check, it would be denied again.
  const wasDenied = corrections > 0 && Boolean(unpushed.result.denials?.length);
  if (proof.check.state !== 'failed' || corrections >= MAX_CORRECTIONS || wasDenied)
    return { unpushed, proof, scanned };
  journal.dropResult();
  return goBack(checkCorrection(context, proof.check));
}

/** Undoes the commits that GitHub has refused, and gives the agent its reason. */
export async function correctRefused<T extends ChangeResult>(
  context: JobContext,
  assignment: ChangeAssignment,
  expected: Expectation<T>,
  saved: SavedResult<Unpushed<T>>,
  reason: string,
): Promise<SavedResult<Unpushed<T>>> {
  const { worktree, pull } = assignment;
  const value = { ...saved.value, refused: { reason, digest: await digestOfPush(worktree, reason) } };
  context.journal.dropResult();
  await worktree.uncommit(pull.branch);
  return sendBack(context, assignment, expected, { ...saved, value }, refusalCorrection(context, reason));
}

/** The saved result must have been dropped: from here on, it no longer describes the worktree. */
async function sendBack<T extends ChangeResult>(
  context: JobContext,
  assignment: ChangeAssignment,
  expected: Expectation<T>,
  saved: SavedResult<Unpushed<T>>,
  { prompt, question }: Correction,
): Promise<SavedResult<Unpushed<T>>> {
  const { result, start, refused, corrections = 0 } = saved.value;
  const later =
    corrections < MAX_CORRECTIONS
      ? await correctingTurn(context, assignment, prompt, expected.schema)
      : { ...result, status: 'blocked', report: question, denials: [] };
  const accepted = await acceptResult(assignment, expected, combined(result, later as T));
  const next = { ...saved, value: { ...accepted, start, refused, corrections: corrections + 1 } };
  context.journal.saveResult(next);
  return next;
}

/** The same for two pushes that GitHub would refuse alike. A new message changes nothing, unless that was the fault. */
async function digestOfPush(worktree: Worktree, reason: string): Promise<string> {
  const commits = await worktree.unpushed();
  return digest(commits.map(({ tree, message }) => (/message/i.test(reason) ? tree + message : tree)).join());
}

/** A correction's result says only what is new. */
function combined<T extends ChangeResult>(earlier: T, later: T): T {
  if (later.status !== 'done') return later;
  return {
    ...later,
    ticketDigest: earlier.ticketDigest,
    layerUpdate: earlier.layerUpdate,
    botFindings: earlier.botFindings,
    report:
      earlier.hadNoAgent || earlier.report === later.report ? later.report : paragraphs(earlier.report, later.report),
    title: later.title ?? earlier.title,
    description: later.description ?? earlier.description,
    suggestions: [...earlier.suggestions, ...later.suggestions],
    visible: earlier.visible || later.visible,
    views: later.views.length > 0 ? later.views : earlier.views,
    responses: [
      ...(later.responses ?? []),
      ...(earlier.responses ?? []).filter(({ id }) => !later.responses?.some((one) => one.id === id)),
    ],
  };
}
