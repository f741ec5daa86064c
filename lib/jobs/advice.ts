import type { BotFinding } from '../domain/comment.ts';
import type { Marker } from '../domain/marker.ts';
import type { FixResponse } from '../domain/review.ts';
import { COMMENT_READ_LIMIT } from '../plan/comments.ts';
import { count, head, oneLine, shortSha } from '../text/format.ts';
import { paragraphs, plain, prose } from '../text/markdown.ts';
import { type ChangeAssignment, type PullJob, readChangeAssignment } from './shared/assignment.ts';
import { type Change, makeChange } from './shared/change.ts';
import { type JobContext, produceOnce } from './shared/context.ts';
import { acceptResult, type Unpushed } from './shared/corrections.ts';
import { editingTurn } from './shared/editing-turn.ts';
import { block } from './shared/prompts.ts';
import { adviceResult, type ChangeResult, fixResult } from './shared/results.ts';

/** More than this wait for the next commit's turn. */
const FINDINGS_PER_TURN = 40;
/** In characters: all findings in the prompt, and one that goes on to the re-check. */
const LIMITS = { prompt: 80_000, recheck: 4_000 };

type Judged = BotFinding & { isFixed: boolean; reason: string };

/** The author's one turn over what review bots found in a commit. It fixes or declines each finding. */
export async function advice(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readChangeAssignment(context, job);
  const change = changeFor(context, assignment);
  const { id, value } = await produceOnce(context, job, async () =>
    acceptResult(assignment, change, await change.produce()),
  );
  if (value.result.status === 'done' && !hasFix(value.result)) {
    const { marker, text } = record(value.result, value.start);
    await context.github.postMarker(job.pr, { ...marker, head: value.start, job: id }, text);
  } else {
    await makeChange(context, assignment, change);
  }
  await replyInThreads(context, job, id);
}

function changeFor(context: JobContext, assignment: ChangeAssignment): Change<ChangeResult> {
  return {
    schema: fixResult,
    produce: () => judge(context, assignment),
    async objection(result) {
      const missed = (result.botFindings ?? []).flatMap((_, index) => (responseTo(result, index) ? [] : index + 1));
      if (missed.length > 0) return `did not say whether finding ${missed.join(', ')} is fixed or disputed`;
      const isChanged = (await assignment.worktree.changedSince(assignment.tip))?.length !== 0;
      if (hasFix(result)) return isChanged ? null : 'no file has changed';
      return isChanged ? 'it changed files although it fixed no finding' : null;
    },
    comment: record,
  };
}

async function judge(context: JobContext, assignment: ChangeAssignment): Promise<ChangeResult> {
  const { worktree, tip } = assignment;
  const botFindings = assignment.advice.waiting.slice(0, FINDINGS_PER_TURN);
  const limit = Math.min(COMMENT_READ_LIMIT, Math.floor(LIMITS.prompt / botFindings.length));
  const blocks = botFindings.map(({ author, context: code, text }, index) =>
    block('bot-finding', paragraphs(`Finding ${index + 1}, by ${author}`, code, head(text, limit))),
  );
  const hadNoWork = await worktree.isUnchanged(tip);
  const said = await editingTurn(context, assignment, { name: 'advice', blocks, result: adviceResult });
  const result = { ...said, suggestions: [], botFindings };
  // A change beside findings that were all declined is one that a bot has talked it into.
  const isAllDeclined = botFindings.every((_, index) => responseTo(result, index)?.outcome === 'disputed');
  if (hadNoWork && isAllDeclined) await worktree.resetTo(tip);
  return result;
}

function responseTo({ responses = [] }: ChangeResult, index: number): FixResponse | undefined {
  return responses.find(({ id }) => id === index + 1);
}

function judged(result: ChangeResult): Judged[] {
  return (result.botFindings ?? []).map((finding, index) => {
    const response = responseTo(result, index);
    return { ...finding, isFixed: response?.outcome === 'fixed', reason: response?.reason ?? '' };
  });
}

const hasFix = (result: ChangeResult): boolean => judged(result).some(({ isFixed }) => isFixed);

/** The comment that records the turn. It gives every reason, as not every finding has a thread. */
function record(
  result: ChangeResult,
  start: string,
): { marker: Omit<Extract<Marker, { kind: 'advice' }>, 'head' | 'reshoot'>; text: string } {
  const all = judged(result);
  const fixed = all.filter(({ isFixed }) => isFixed);
  const botFixes = fixed.map(({ author, where, text, reason }) => ({
    bot: author,
    where,
    problem: head(text, LIMITS.recheck),
    reason,
  }));
  const lines = all.map(({ author, where, url, isFixed, reason }) => {
    const source = `[${plain(author)}${where && `, ${plain(where)}`}](${url})`;
    return `- **${isFixed ? 'Fixed' : 'Declined'}** (${source}): ${prose(oneLine(reason, 1_000))}`;
  });
  const tally = `${fixed.length} fixed, ${all.length - fixed.length} declined`;
  const ids = (findings: Judged[]): string[] => findings.map(({ id }) => id);
  return {
    marker: { kind: 'advice', judged: start, acks: ids(all), fixes: ids(fixed), details: { botFixes } },
    text: paragraphs(
      `**${count(all.length, 'finding')} of review bots on ${shortSha(start)}: ${tally}.**`,
      lines.join('\n'),
      fixed.length > 0 && 'A fresh session re-checks each fix.',
    ),
  };
}

/** Only once the turn is recorded: a fix that could not be pushed is not announced. */
async function replyInThreads({ github, journal }: JobContext, { pr }: PullJob, id: string): Promise<void> {
  const turn = (await github.read(pr)).pull.markers.find(({ job }) => job === id);
  // A correction may have changed the result.
  const saved = journal.savedResult()?.value as Unpushed<ChangeResult> | undefined;
  if (turn?.kind !== 'advice' || !saved) return;
  for (const finding of judged(saved.result).filter(({ place }) => place === 'line')) {
    const verdict = finding.isFixed ? `**Changed** in ${shortSha(turn.head)}, to be re-checked.` : '**Declined.**';
    const marker: Marker = { kind: 'advice-reply', job: `${id}-${finding.id}` };
    await github.postMarker(pr, marker, paragraphs(verdict, prose(finding.reason)), finding);
  }
}
