// What a reader is told about a pull request: in its description, on the board and in the report.

import type { PostedMarker } from '../domain/marker.ts';
import type { Finding } from '../domain/review.ts';
import { count, digest, oneLine, shortSha } from '../text/format.ts';
import { paragraphs } from '../text/markdown.ts';
import { adviceCaveats, describeWaiting, isDue } from './advice.ts';
import { EVIDENCE_NAMES, type Evidence, type EvidenceState, type PullStatus } from './evidence.ts';
import { blocks, describeFinding, isOpen, stands } from './findings.ts';
import { MAX_UNVERIFIED, type PullHistory } from './history.ts';
import { whyOutdated } from './stack-reasons.ts';

/** What the top of a pull request's body shows. */
export interface Checklist {
  head: string;
  evidence: Evidence;
  /** The comment that halted the work, or else a note that the ticket of a ready pull request was edited. */
  banner: string | null;
  /** The concerns that a reviewer accepted, each with the reason. */
  accepted: string[];
  /** The findings that stand. */
  findings: string[];
  /** Of review bots' findings, those that were declined or not judged. Absent if there are none. */
  advice?: string[];
  /** Absent unless it is part of a stack. */
  stack?: StackView;
  checkOutput: string | null;
  outputWithoutChange: string | null;
}

export interface StackView {
  /** The bottom first, and so in the order of merging. */
  layers: { pr: number; label: string; isThis: boolean }[];
  /** Why it is not to be merged yet, beyond its place. */
  wait: string | null;
}

/** Enough for a finding and the reason why it was left. The comments have all of it. */
const LINE_LIMIT = 400;
const EDITED = '**The ticket was edited after this was reviewed.** Comment to say whether to rework it.';

export function checklistOf(status: PullStatus): Checklist {
  const { pull, history, evidence, advice, isEdited } = status;
  const ofBots = adviceCaveats(advice, history);
  const proof = history.proof?.head === pull.head ? history.proof : null;
  return {
    head: pull.head,
    evidence,
    banner: history.halt?.text ?? (isEdited && !pull.isDraft ? EDITED : null),
    accepted: history.concerns
      .filter(({ accepted }) => accepted)
      .map(({ text, reason }) => `${oneLine(text)} Accepted by the reviewer: ${oneLine(reason)}`),
    findings: history.fixPass === 'awaits-recheck' ? [] : history.findings.filter(stands).map(findingLine),
    advice: ofBots.length > 0 ? ofBots : undefined,
    stack: stackView(status),
    checkOutput: proof?.check.output ?? null,
    outputWithoutChange: proof?.withoutChange.output ?? null,
  };
}

function stackView({ pull, lower, upper, waitsForBelow }: PullStatus): StackView | undefined {
  const layers = [...lower.toReversed(), pull, ...upper].map(({ number, origin }) => {
    return { pr: number, label: origin.label, isThis: number === pull.number };
  });
  return layers.length > 1 ? { layers, wait: waitsForBelow } : undefined;
}

function findingLine(finding: Finding): string {
  const { id, severity, waivedBy } = finding;
  const status = waivedBy ? `blocking, waived by ${waivedBy}` : severity;
  return oneLine(`Finding ${id} (${status}): ${describeFinding(finding)}`, LINE_LIMIT);
}

/** It has three parts, so that a change to only the conflict line or only the CI line can be recognised. */
export function checklistDigest({ evidence: { conflict, ci, ...evidence }, ...rest }: Checklist): string {
  return [conflict, ci, [evidence, rest]].map((part) => digest(JSON.stringify(part), 8)).join('_');
}

function linesIn(evidence: Evidence, states: EvidenceState[]): string[] {
  return Object.entries(evidence)
    .filter(([, { state }]) => states.includes(state))
    .map(([name, { text }]) => `${EVIDENCE_NAMES[name as keyof Evidence]}: ${text}`);
}

/** All that is known against merging it. */
export function objectionsTo(status: PullStatus, unanswered: number): string[] {
  const { pull, history, evidence, advice, isEdited, layer, waitsForBelow } = status;
  const { halt } = history;
  // A request that we have reworked for is that person's to look at again.
  const reworkedAt = pull.markers.findLast(({ kind }) => kind === 'work')?.createdAt ?? 0;
  const requests = pull.changeRequests.filter(({ at }) => at >= reworkedAt);
  // The queue's checks run on another commit, so one that they threw out still looks green.
  const promotedAt = pull.markers.findLast(({ kind }) => kind === 'ready')?.createdAt ?? 0;
  const dequeued = !pull.isQueued && pull.dequeued && pull.dequeued.at >= promotedAt ? pull.dequeued : null;
  return [
    dequeued && `it was removed from the merge queue (${oneLine(dequeued.reason)})`,
    waitsForBelow ?? whyOutdated(layer),
    pull.unreadable && `it could not be read again: ${pull.unreadable}`,
    ...requests.map(({ by }) => `${oneLine(by)} has requested changes`),
    unanswered > 0 && `${count(unanswered, 'comment')} not answered yet`,
    isDue(advice) && `${describeWaiting(advice)} not judged yet`,
    history.owed.length > 0 && 'a requested change has not been made',
    // Any other question is the item's own reason.
    halt && (halt.kind === 'disputed' ? `it waits for an answer: ${questionLine(halt)}` : 'it waits for an answer'),
    isEdited && 'the ticket was edited after the work was done',
    !history.review && 'nobody has reviewed it',
    ...linesIn(evidence, ['failed']),
  ].filter((text): text is string => Boolean(text));
}

/** What is not against it, but was not proven either. The report puts those with the fewest first. */
export function caveatsOf(
  { evidence, accepted, findings, advice = [] }: Checklist,
  { wasEditLeft }: PullHistory,
): string[] {
  // If the checks were not run, neither were the tests without the change, and one line says so.
  const shown =
    evidence.tests.state === 'not-run'
      ? { ...evidence, tests: { ...evidence.tests, state: 'not-needed' as const } }
      : evidence;
  const edit = wasEditLeft
    ? ['the ticket was edited after the review, and a person said to leave the work as it is']
    : [];
  return [
    ...accepted,
    ...edit,
    ...linesIn(shown, ['stale', 'pending', 'waived', 'warning', 'not-run']),
    ...findings,
    ...advice,
  ];
}

/** The question of a marker that halted the work, in one line. */
export function questionLine({ details }: PostedMarker): string {
  return oneLine(details?.question?.replaceAll('`', '') ?? '', LINE_LIMIT);
}

/** What a person must decide, once the agents have had their tries. Null if nothing is in dispute. */
export function disputeOf({ pull, history, evidence }: PullStatus): string | null {
  const { proof, findings, fixPass, unverified, summary, reviewed, denied } = history;
  const retry = 'Reply `try again` to retry, or say what to change.';
  if (evidence.checks.state === 'failed' && proof?.next === 'dispute') {
    const fails = `${evidence.checks.text} on ${shortSha(pull.head)}, and the agent could not fix it. It does not fail on the base.`;
    return paragraphs(fails, `${retry} A failing check cannot be overruled.`);
  }
  // The fix pass and its re-check come first.
  if (fixPass !== 'done' && findings.some(isOpen)) return null;
  const blockers = findings.filter(blocks);
  if (reviewed !== pull.head || (blockers.length === 0 && unverified < MAX_UNVERIFIED)) return null;
  return paragraphs(
    blockers.length > 0 && `After the fix pass, the reviewer still has ${count(blockers.length, 'blocking finding')}:`,
    blockers.map(disputedFinding).join('\n'),
    unverified >= MAX_UNVERIFIED &&
      (denied
        ? paragraphs(`The reviewer could not verify this change, and wrote: ${oneLine(summary, 1_000)}`, denied)
        : `Two reviewers could not verify this change. The second wrote: ${oneLine(summary, 1_000)}`),
    `${retry} To accept it as it is, reply \`overrule\` or mark it ready.`,
  );
}

function disputedFinding(finding: Finding): string {
  const { id, response, ruling } = finding;
  return [
    `- Finding ${id}: ${oneLine(describeFinding(finding), LINE_LIMIT)}`,
    response && `  - The author's answer (${response.outcome}): ${oneLine(response.reason, LINE_LIMIT)}`,
    ruling && `  - The reviewer: ${oneLine(ruling.reason, LINE_LIMIT)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
