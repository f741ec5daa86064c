// What happens between an agent's "done" and the push.
import type { z } from 'zod';
import type { SavedResult } from '../../domain/job.ts';
import type { CheckRun, Proof, ScanHit } from '../../domain/proof.ts';
import { allowedFiles } from '../../plan/answers.ts';
import { MAX_CORRECTIONS } from '../../plan/bounds.ts';
import { paragraphs } from '../../text/markdown.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import type { Assignment } from './assignment.ts';
import { type JobContext, JobEnd } from './context.ts';
import { unfinished } from './denials.ts';
import { correctingTurn } from './editing-turn.ts';
import { block, promptText } from './prompts.ts';
import type { ChangeResult } from './results.ts';

/** Enough to see the kind of problem. The next scan lists the rest. */
const HITS_LISTED = 20;

/** What a job expects of its agent's result. */
export interface Expectation<T> {
  schema: z.ZodType<T>;
  /** What is wrong with a result that says "done", given the commit that it left. */
  objection(result: T, head: string): Promise<string | null>;
}

/** An agent's result, and the commits that it went from and to. */
interface Unpushed<T> {
  result: T;
  start: string;
  head: string;
  /** How often the agent has been sent back. */
  corrections?: number;
}

/** Ends the job if the agent says "done" and is not. */
export async function acceptResult<T extends ChangeResult>(
  { worktree, tip }: Assignment,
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
  assignment: Assignment,
  expected: Expectation<T>,
  saved: SavedResult<Unpushed<T>>,
): Promise<{ unpushed: Unpushed<T>; proof?: Proof; scanned?: string }> {
  const { journal, prover, config } = context;
  const { worktree, pull, comments, ticket } = assignment;
  const unpushed = saved.value;
  const { result, corrections = 0 } = unpushed;
  if (result.status !== 'done') return { unpushed };
  // The worktree can have changed since an earlier job saved its result, as when a person's push conflicts with it.
  if (saved.id !== context.id && (await whyUnfinished(worktree))) {
    journal.dropResult();
    throw new JobEnd('cut', 'the worktree has changed since the result was saved, so the agent goes on');
  }

  const allowed = allowedFiles([...comments, ...(ticket?.thread ?? [])]);
  const scanned = await worktree.head();
  const hits = (await prover.scan(worktree)).filter(
    ({ file, mayBeAllowed }) => !(mayBeAllowed && allowed.includes(file ?? '')),
  );
  const proof = hits.length > 0 ? undefined : await prover.prove(worktree, unpushed.head);
  const hasTriesLeft = corrections < MAX_CORRECTIONS;
  // What the agent was denied when it was last sent back to the check, it would be denied again.
  const wasDenied = corrections > 0 && Boolean(result.denials?.length);
  if (proof && (proof.check.state !== 'failed' || !hasTriesLeft || wasDenied)) return { unpushed, proof, scanned };

  // From here on, the saved result no longer describes the worktree.
  journal.dropResult();
  if (!proof) await worktree.uncommit(pull.branch);
  const prompt = proof
    ? paragraphs(promptText(config, 'repair-check'), checkBlock(proof.check))
    : paragraphs(promptText(config, 'not-pushed'), block('hits', describeHits(hits)));
  const later = hasTriesLeft
    ? await correctingTurn(context, assignment, prompt, expected.schema)
    : { ...result, status: 'blocked', report: askAboutHits(hits), denials: [] };
  const value = {
    ...(await acceptResult(assignment, expected, combined(result, later as T))),
    start: unpushed.start,
    corrections: corrections + 1,
  };
  journal.saveResult({ ...saved, value });
  return scanAndCheck(context, assignment, expected, { ...saved, value });
}

/** A correction's result says only what is new. */
function combined<T extends ChangeResult>(earlier: T, later: T): T {
  if (later.status !== 'done') return later;
  return {
    ...later,
    ticketDigest: earlier.ticketDigest,
    report:
      earlier.hadNoAgent || earlier.report === later.report ? later.report : paragraphs(earlier.report, later.report),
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

export function checkBlock({ command, output }: CheckRun): string | null {
  return block('check', `$ ${command}\n${output ?? ''}`);
}

function describeHits(hits: ScanHit[]): string {
  const places = hits.map(
    ({ file, line, problem }) => `- ${file ?? 'A commit message'}${line ? `, line ${line}` : ''}: ${problem}`,
  );
  return [...new Set(places)].slice(0, HITS_LISTED).join('\n');
}

function askAboutHits(hits: ScanHit[]): string {
  const file = hits.find((hit) => hit.mayBeAllowed && hit.file)?.file;
  return paragraphs(
    "Nothing was pushed, because the agent's commits still hold this:",
    describeHits(hits),
    hits.some((hit) => !hit.mayBeAllowed) && "The orchestrator's own credentials and private files cannot be allowed.",
    `Say what to do instead.${file ? ` If a file is harmless, reply with a line such as \`allow ${file}\`.` : ''}`,
  );
}
