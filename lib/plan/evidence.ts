import type { CheckRun } from '../domain/proof.ts';
import type { Pull } from '../domain/pull.ts';
import type { Policy } from '../domain/world.ts';
import { count, oneLine, shortSha } from '../text/format.ts';
import { type Advice, adviceOn } from './advice.ts';
import { type CiVerdict, ciVerdict } from './ci.ts';
import { blocks, isOpen, stands } from './findings.ts';
import { historyOf, type PullHistory } from './history.ts';
import { type Layer, layerOf, layersBelow } from './stack.ts';
import { layerCiVerdict } from './stack-ci.ts';
import { needsViews, whyNoViews } from './views.ts';

/** Only `passed` is ever shown as a tick. */
export type EvidenceState = 'passed' | 'failed' | 'pending' | 'stale' | 'warning' | 'waived' | 'not-run' | 'not-needed';

export interface EvidenceItem {
  /** It does not keep a draft from being promoted. */
  holds: boolean;
  state: EvidenceState;
  text: string;
}

/** What the orchestrator saw, on the pull request's head commit. */
export type Evidence = Record<'review' | 'fix' | 'checks' | 'tests' | 'screenshot' | 'conflict' | 'ci', EvidenceItem>;

export const EVIDENCE_NAMES: Record<keyof Evidence, string> = {
  review: 'review',
  fix: 'fix pass',
  checks: 'checks',
  tests: 'tests without the change',
  screenshot: 'screenshot',
  conflict: 'no conflict',
  ci: 'CI',
};

export interface Assessment {
  history: PullHistory;
  ci: CiVerdict;
  evidence: Evidence;
  advice: Advice;
  /** Set if it is stacked on another pull request. `lower` are the open ones below it, the nearest first. */
  layer: Layer | null;
  lower: Pull[];
}

export interface PullStatus extends Assessment {
  pull: Pull;
  /** The ticket's text is no longer what the author worked from. */
  isEdited: boolean;
  /** Why it waits for a layer below it. */
  waitsForBelow: string | null;
  /** The open layers above it. */
  upper: Pull[];
}

/** Enough to find them by. */
const COMMITS_NAMED = 5;

function item(state: EvidenceState, text: string): EvidenceItem {
  return { holds: !['failed', 'pending', 'stale'].includes(state), state, text };
}

const CONFLICT: Record<Pull['mergeable'], EvidenceItem> = {
  yes: item('passed', 'merges cleanly'),
  no: item('failed', 'conflicts with the base'),
  unknown: item('pending', 'GitHub has not said whether it merges'),
};

/** `pulls` must hold the layers below it, if it has any. */
export function assess(pull: Pull, policy: Policy, now: number, pulls: Pull[] = []): Assessment {
  const history = historyOf(pull);
  const lower = layersBelow(pull, pulls);
  const bottom = lower.at(-1);
  const own = ciVerdict(pull, policy, now);
  const ci = bottom ? layerCiVerdict(own, { pull, bottom, history }, policy, now) : own;
  const evidence: Evidence = {
    review: review(pull, history),
    fix: fixPass(pull, history),
    checks: checks(pull, history, policy),
    tests: { ...testsWithoutChange(pull, history, policy), holds: true },
    screenshot: screenshot(pull, history, policy),
    conflict: CONFLICT[pull.mergeable],
    ci: item(ciState(ci), ci.text),
  };
  const layer = layerOf(pull, pulls);
  return { history, ci, evidence, layer, lower, advice: adviceOn(pull, history, policy, now) };
}

function ciState({ verdict, passes, hasCaveat }: CiVerdict): EvidenceState {
  if (verdict === 'green') return hasCaveat ? 'warning' : 'passed';
  if (verdict === 'red') return 'failed';
  if (verdict === 'not-run') return 'not-run';
  return passes ? 'waived' : 'pending';
}

/** A draft will get its evidence again. A ready pull request will not. */
function outdated({ isDraft }: Pull, text: string): EvidenceItem {
  return item(isDraft ? 'pending' : 'stale', text);
}

/** Names the commits after one. If that one is gone, as after a force-push, all of them. */
function commitsAfter({ commits, head }: Pull, seen: string | null): string {
  const later = [...new Set([...commits.slice(commits.indexOf(seen ?? '') + 1), head])];
  const earlier = later.length > COMMITS_NAMED ? ' and earlier commits' : '';
  return later.slice(-COMMITS_NAMED).map(shortSha).join(', ') + earlier;
}

function waivers({ findings }: PullHistory): string {
  return [...new Set(findings.filter(stands).flatMap(({ waivedBy }) => waivedBy ?? []))]
    .map((name) => oneLine(name))
    .join(', ');
}

function review(pull: Pull, history: PullHistory): EvidenceItem {
  const { review, reviewed, findings, unverified, unverifiedWaivedBy, fixPass } = history;
  if (!review) return item('pending', 'not reviewed yet');
  const sha = shortSha(review.head);
  const blockers = fixPass === 'awaits-recheck' ? 0 : findings.filter(blocks).length;
  // What is known against it comes before what is not known.
  if (blockers > 0) return item('failed', `changes were requested on ${sha}: ${count(blockers, 'blocking finding')}`);
  if (unverified > 0) return item('failed', `the reviewer could not verify ${sha}`);
  if (reviewed !== pull.head) return outdated(pull, `nobody has reviewed ${commitsAfter(pull, reviewed)}`);
  if (findings.some(blocks)) return outdated(pull, 'the disputed findings have not been re-checked');
  if (unverifiedWaivedBy)
    return item('waived', `waived by ${oneLine(unverifiedWaivedBy)}: the reviewer could not verify ${sha}`);
  if (waivers(history)) return item('waived', `waived by ${waivers(history)}: changes were requested on ${sha}`);
  return item('passed', `a fresh session approved ${sha}`);
}

function fixPass(pull: Pull, history: PullHistory): EvidenceItem {
  const { review, reviewed, findings, fixPass } = history;
  if (!review) return item('pending', 'waiting for the review');
  if (findings.length === 0) return item('not-needed', 'the review found nothing');
  const open = findings.filter(isOpen);
  if (fixPass === 'unused' && open.length > 0)
    return item('pending', `not done yet for ${count(open.length, 'finding')}`);
  if (fixPass === 'awaits-recheck' && open.length > 0) return outdated(pull, 'done, but not re-checked yet');
  const tally = `${findings.filter((one) => !stands(one)).length} of ${count(findings.length, 'finding')} resolved`;
  if (open.some(blocks)) return item('failed', tally);
  if (waivers(history)) return item('waived', `${tally}; waived by ${waivers(history)}`);
  if (open.length > 0) return item('warning', `${tally}; ${open.length} minor left`);
  if (reviewed !== pull.head) return outdated(pull, `${tally} on ${shortSha(review.head)}, an earlier commit`);
  return item('passed', `${tally}, confirmed by a reviewer`);
}

function checks(pull: Pull, { proof }: PullHistory, { runsChecks }: Policy): EvidenceItem {
  if (!runsChecks) return item('not-run', 'not run: LO_CHECK_COMMAND=off');
  if (!proof) return item(pull.isDraft ? 'pending' : 'not-run', pull.isDraft ? 'not run yet' : 'not run');
  if (proof.head !== pull.head && !pull.isDraft && proof.check.state === 'failed') {
    return item('failed', `failed on ${shortSha(proof.head)}, and not run since`);
  }
  if (proof.head !== pull.head) return outdated(pull, `not run on ${commitsAfter(pull, proof.head)}`);
  return describeCheck(proof.check);
}

export function describeCheck({ command, state }: CheckRun): EvidenceItem {
  const name = `\`${oneLine(command ?? '', 80).replaceAll('`', "'")}\``;
  switch (state) {
    case 'passed':
      return item('passed', `${name} passed`);
    case 'flaky':
      return item('warning', `flaky: ${name} failed, and passed when it was run again`);
    case 'failed':
      return item('failed', `${name} fails`);
    case 'fails-on-base':
      return item('not-run', `not run: fails on the base (${name})`);
    case 'not-run':
      return item('not-run', 'not run: no check command was found; set LO_CHECK_COMMAND');
  }
}

/** It informs the reader, and never holds a draft: a refactoring has no such test. */
function testsWithoutChange(pull: Pull, { proof }: PullHistory, { runsChecks }: Policy): EvidenceItem {
  switch (runsChecks && proof?.head === pull.head && proof.withoutChange.state) {
    case 'fail':
      return item('passed', 'they fail, as they should');
    case 'pass':
      return item('warning', 'they also pass without the change');
    case 'no-test-changed':
      return item('not-needed', 'no test changed');
    default:
      return item('not-run', 'not run');
  }
}

function screenshot(pull: Pull, history: PullHistory, policy: Policy): EvidenceItem {
  const { worked, visible, screenshots, visibilityKnownAt } = history;
  if (!worked) return item('pending', 'waiting for the change');
  const isTaken = screenshots && !screenshots.failed;
  if (visible && !isTaken && policy.screenshots === 'off') return item('waived', 'waived by LO_SCREENSHOTS=off');
  if (visibilityKnownAt !== pull.head)
    return outdated(pull, `no screenshot covers ${commitsAfter(pull, visibilityKnownAt)}`);
  if (!needsViews(history, policy)) return item('not-needed', 'not needed: users see no change');
  if (isTaken) return item('passed', `taken on ${shortSha(screenshots.head)}`);
  const blocker = whyNoViews(history, policy);
  if (blocker) return item('pending', `the change is visible, but ${blocker}`);
  return screenshots ? item('failed', 'the screenshot failed') : item('pending', 'not taken yet');
}

export function missing(evidence: Evidence): string[] {
  return Object.values(evidence).flatMap(({ holds, text }) => (holds ? [] : [text]));
}
