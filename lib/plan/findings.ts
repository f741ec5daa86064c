// What a reviewer's result adds up to. An objection is dropped only when a later reviewer or a person says so.

import type { PostedMarker } from '../domain/marker.ts';
import type { Concern } from '../domain/proof.ts';
import type { Finding, FixResponse, JudgedConcern, Review, Verdict } from '../domain/review.ts';

/** What a reviewer returns. */
export interface ReviewerResult {
  verdict: Verdict;
  summary: string;
  findings: Pick<Finding, 'severity' | 'where' | 'problem'>[];
  earlier: { id: number; stands: boolean; reason: string }[];
  /** `number` counts from 1 in the list that it was given. */
  concerns: { number: number; accepted: boolean; reason: string }[];
}

export const stands = (finding: Finding): boolean => finding.ruling?.stands !== false;
export const isOpen = (finding: Finding): boolean => stands(finding) && !finding.waivedBy;
export const blocks = (finding: Finding): boolean => isOpen(finding) && finding.severity === 'blocking';

export function describeFinding({ where, problem, bot }: Pick<Finding, 'where' | 'problem' | 'bot'>): string {
  const text = bot ? `the review bot ${bot} wrote: ${problem}` : problem;
  return where ? `${where}: ${text}` : text;
}

/** What the next reviewer must rule on: each finding that stands, and each concern that nobody has accepted. */
export function agendaOf(earlier: Review, concerns: Concern[]): { findings: Finding[]; concerns: Concern[] } {
  const isAccepted = ({ id }: Concern): boolean => earlier.concerns.some((one) => one.id === id && one.accepted);
  return {
    findings: earlier.findings.filter((one) => stands(one) && !concerns.some(({ id }) => id === one.concern)),
    concerns: concerns.filter((concern) => !isAccepted(concern)),
  };
}

export function judge(earlier: Review, found: Concern[], result: ReviewerResult): { verdict: Verdict; review: Review } {
  const { summary } = result;
  const agenda = agendaOf(earlier, found);
  const concerns = found.map((concern): JudgedConcern => {
    const number = agenda.concerns.indexOf(concern) + 1;
    const said = number
      ? result.concerns.find((one) => one.number === number)
      : earlier.concerns.find(({ id }) => id === concern.id);
    return {
      ...concern,
      accepted: said?.accepted ?? false,
      reason: said?.reason ?? 'The reviewer gave no verdict on it.',
    };
  });

  const findings = earlier.findings.map((finding): Finding => {
    const concern = concerns.find(({ id }) => id === finding.concern);
    if (concern) return { ...finding, ruling: { stands: !concern.accepted, reason: concern.reason } };
    const said = stands(finding) && result.earlier.find(({ id }) => id === finding.id);
    return said ? { ...finding, ruling: { stands: said.stands, reason: said.reason } } : finding;
  });
  const add = (finding: Omit<Finding, 'id'>): void => {
    findings.push({ ...finding, id: Math.max(0, ...findings.map(({ id }) => id)) + 1 });
  };
  for (const finding of result.findings) add(finding);
  for (const { id, text, accepted, reason } of concerns) {
    const isNew = !accepted && !findings.some(({ concern }) => concern === id);
    if (isNew) add({ severity: 'blocking', where: '', problem: `${text} ${reason}`, concern: id });
  }

  // A verdict that contradicts its findings counts as the stricter of the two.
  if (result.verdict === 'changes' && !findings.some(blocks))
    add({ severity: 'blocking', where: '', problem: summary });
  const verdict = result.verdict === 'unverified' ? 'unverified' : findings.some(blocks) ? 'changes' : 'approve';
  return { verdict, review: { summary, findings, concerns } };
}

/** The open findings that a fix pass says nothing about. */
export function unaccountedFor(findings: Finding[], responses: FixResponse[]): number[] {
  return findings.filter((one) => isOpen(one) && !responses.some(({ id }) => id === one.id)).map(({ id }) => id);
}

/** The review of a marker. One from a release without verdicts only lists its findings, and each counts as blocking. */
export function reviewOf({ details, findings }: PostedMarker<'review' | 'recheck'>): Review {
  const legacy = Array.from({ length: findings }, (_, index): Finding => {
    const problem = details?.findings?.[index] ?? `Finding ${index + 1} of the review.`;
    return { id: index + 1, severity: 'blocking', where: '', problem };
  });
  return details?.review ?? { summary: '', findings: legacy, concerns: [] };
}
