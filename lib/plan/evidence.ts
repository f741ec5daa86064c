import type { Pull } from '../domain/pull.ts';
import type { Policy } from '../domain/world.ts';
import { count, digest, shortSha } from '../text/format.ts';
import { type CiVerdict, ciVerdict } from './ci.ts';
import { historyOf, type PullHistory } from './history.ts';

export interface EvidenceItem {
  holds: boolean;
  text: string;
}

/** The five things that a pull request needs to leave draft. */
export type Evidence = Record<'review' | 'fix' | 'screenshot' | 'conflict' | 'ci', EvidenceItem>;

export const EVIDENCE_NAMES: Record<keyof Evidence, string> = {
  review: 'review',
  fix: 'fix pass',
  screenshot: 'screenshot',
  conflict: 'no conflict',
  ci: 'CI',
};

export interface Assessment {
  history: PullHistory;
  ci: CiVerdict;
  evidence: Evidence;
}

/** What the top and the bottom of a pull request's body show. */
export interface Checklist {
  evidence: Evidence;
  /** The comment that halted the work, if one did. */
  banner: string | null;
}

const holds = (text: string): EvidenceItem => ({ holds: true, text });
const lacks = (text: string): EvidenceItem => ({ holds: false, text });

const CONFLICT: Record<Pull['mergeable'], EvidenceItem> = {
  yes: holds('merges cleanly'),
  no: lacks('conflicts with the base'),
  unknown: lacks('GitHub has not said whether it merges'),
};

export function assess(pull: Pull, policy: Policy, now: number): Assessment {
  const history = historyOf(pull);
  const ci = ciVerdict(pull, policy, now);
  const evidence: Evidence = {
    review: review(pull, history),
    fix: fixPass(history),
    screenshot: screenshot(history, policy),
    conflict: CONFLICT[pull.mergeable],
    ci: { holds: ci.passes, text: ci.text },
  };
  return { history, ci, evidence };
}

function review(pull: Pull, { review, covered }: PullHistory): EvidenceItem {
  if (!review) return lacks('not reviewed yet');
  if (covered !== pull.head) return lacks(`${shortSha(pull.head)} was pushed after the review`);
  return holds(`a fresh session reviewed ${shortSha(review.head)}`);
}

function fixPass({ review, fixed }: PullHistory): EvidenceItem {
  if (!review) return lacks('follows the review');
  if (review.findings === 0) return holds('the review found nothing');
  const findings = count(review.findings, 'finding');
  return fixed ? holds(`made for ${findings}`) : lacks(`not yet made for ${findings}`);
}

function screenshot({ worked, visible, screenshots }: PullHistory, policy: Policy): EvidenceItem {
  if (!worked) return lacks('follows the change');
  if (!visible) return holds('not needed: users see no change');
  if (screenshots && !screenshots.failed) return holds(`taken on ${shortSha(screenshots.head)}`);
  if (policy.screenshots === 'off') return holds('waived by LO_SCREENSHOTS=off');
  if (policy.screenshotBlocker) return lacks(`the change is visible, but ${policy.screenshotBlocker}`);
  return lacks(screenshots ? 'the screenshot failed' : 'not taken yet');
}

export function missing(evidence: Evidence): string[] {
  return Object.values(evidence).flatMap(({ holds, text }) => (holds ? [] : [text]));
}

/** It has three parts, so that a change to only the conflict line or only the CI line can be recognised. */
export function checklistDigest({ banner, evidence: { conflict, ci, ...rest } }: Checklist): string {
  return [conflict, ci, [banner, rest]].map((part) => digest(JSON.stringify(part), 8)).join('_');
}
