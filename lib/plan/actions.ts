import type { TicketComment, UnansweredComment } from '../domain/comment.ts';
import type { Bound, Job, Subject, Work, WorkJob } from '../domain/job.ts';
import type { RedraftCause, RepairCause } from '../domain/marker.ts';
import type { PanelUpdate, ShownPanel } from '../domain/panel.ts';
import type { Check, ReviewThread } from '../domain/pull.ts';
import type { PullSummary } from '../domain/routing.ts';
import { count, oneLine } from '../text/format.ts';
import type { Evidence } from './evidence.ts';
import { nounOf } from './queue.ts';
import type { Split } from './splits.ts';
import type { Checklist } from './summary.ts';

export const DESK: Subject = { key: 'desk', label: 'desk', pr: null };
export const RULES: Subject = { key: 'rules', label: 'rules', pr: null };
export const TRIAL: Subject = { key: 'trial', label: 'trial', pr: null };

export interface Alert {
  event: 'ready' | 'blocked' | 'parked' | 'paused';
  /** owner/name, if it is about another repository than the one that sends it. */
  repo?: string;
  ticket: string | null;
  title: string | null;
  url: string | null;
  reason: string;
}

export interface WantedReviewers {
  /** LO_REVIEWERS. */
  listed: string[];
  asksOwner: boolean;
  /** The change was written or reworked since the promotion before, and not only repaired. */
  isReworked: boolean;
  /** Those who requested changes before this promotion. */
  objectors: string[];
}

/** The chores that cannot be taken back. Each is decided again on a fresh reading, just before it is done. */
export type FinalChore =
  | (Work & { kind: 'promote'; pr: number; ciCaveat: string | null })
  | (Work & { kind: 'rerun'; pr: number; failed: Check[] })
  | (Work & { kind: 'redraft'; pr: number; cause: RedraftCause; reason: string })
  // `isFinal` if no retry can follow, so that the parking comment is the answer to the `comments`.
  | (Work & Bound & { kind: 'park'; comments: UnansweredComment[]; isFinal?: boolean })
  | (Work & { kind: 'dispute'; pr: number; question: string })
  | (Work & { kind: 'waive'; pr: number; by: string })
  | (Work & { kind: 'ask-about-edit'; pr: number })
  | (Work & { kind: 'resolve-threads'; pr: number; threads: ReviewThread[] })
  | (Work & { kind: 'ask-reviews'; pr: number; wanted: WantedReviewers })
  | (Work & { kind: 'tell-ticket'; pr: number; solution: string | null; evidence: Evidence; occasion: string })
  | (Work & { kind: 'close'; pr: number; reason: string })
  | (Work & { kind: 'retarget'; pr: number; base: string })
  | (Work & { kind: 'restore'; pr: number; commit: string; base: string })
  | (Work & { kind: 'ask-about-rejection'; pr: number; id: string; question: string })
  | (Work & { kind: 'withdraw-question'; pr: number; reason: string })
  | (Work & { kind: 'split'; pr: number; split: Split })
  | (Work & { kind: 'release'; reason: string; handTo: string[] });

/** An action that needs no agent. One with a `once` key is planned only until that key is recorded. */
export type Chore = { once?: string } & (
  | FinalChore
  | (Work & { kind: 'describe'; pr: number; checklist: Checklist })
  | (Work & { kind: 'link-companions'; pr: number; pulls: PullSummary[] })
  | (Subject & { kind: 'ask-repository'; why: string; choices: string[]; comment?: TicketComment })
  | (Subject & { kind: 'choose-repository'; comment: TicketComment; names: string[] })
  | (Work & { kind: 'resume'; pr: number })
  | (Work & { kind: 'tell-halt'; occasion: string; text: string })
  | (Work & { kind: 'move-ticket'; to: 'working' | 'review' })
  | (Work & { kind: 'hand-in'; jobId: string; comment: UnansweredComment })
  | (Subject & { kind: 'see'; comment: UnansweredComment })
  | (Subject & { kind: 'acknowledge'; comment: UnansweredComment })
  | (Subject & { kind: 'stop'; jobId: string; reason: string })
  | (Subject & Bound & { kind: 'give-up'; comment: TicketComment })
  | (Subject & { kind: 'notify'; alert: Alert })
  | (Subject & { kind: 'clean'; folder: string; machine?: string })
  | (Subject & { kind: 'obey-stop'; stop: TicketComment; holds: boolean; jobIds: string[]; toAnswer: TicketComment[] })
  | (Subject & { kind: 'answer-delegation'; comment: TicketComment; reason: string })
  | (Subject & { kind: 'open-panel' })
  | (Subject & { kind: 'update-panel'; panel: string; update: PanelUpdate; shown: ShownPanel })
);

const REPAIRS: Record<RepairCause, string> = {
  conflict: 'resolve the conflict',
  ci: 'repair red CI',
  check: 'repair the failing check',
  stack: 'update it from the pull request below it',
  screenshot: 'repair the page whose screenshot failed',
};

/** What the action does, as an imperative. */
export function describeAction(action: Job | Chore): string {
  switch (action.kind) {
    case 'author':
      return action.pr === null ? `take the ${nounOf(action)}` : 'write the change';
    case 'review':
      return 'review in a fresh session';
    case 'recheck':
      return 're-check in a fresh session';
    case 'check':
      return 'run the checks';
    case 'fix':
      return 'fix what the review found';
    case 'advice':
      return "evaluate the review bots' findings";
    case 'repair':
      return REPAIRS[action.cause];
    case 'screenshot':
      return 'take screenshots';
    case 'reply':
      return 'answer comments';
    case 'desk':
      return `answer ${oneLine(action.comment.author)} on ${action.comment.label}`;
    case 'propose-rules':
      return 'propose rules based on past corrections';
    case 'trial':
      return `try ${action.pulls.length} ready pull requests together`;
    case 'see':
      return `mark ${oneLine(action.comment.author)}'s ${action.comment.place === 'delegation' ? 'delegation' : 'comment'} as seen`;
    case 'acknowledge':
      return `answer ${oneLine(action.comment.author)} with a reaction`;
    case 'hand-in':
      return `hand ${oneLine(action.comment.author)}'s comment to the running agent`;
    case 'stop':
      return `stop the agent: ${action.reason}`;
    case 'promote':
      return 'mark ready for review';
    case 'rerun':
      return 'run the failed CI jobs again';
    case 'redraft':
      return `turn back into a draft: ${action.reason}`;
    case 'dispute':
      return 'ask a person to settle the dispute';
    case 'waive':
      return `record that ${oneLine(action.by)} overruled the review`;
    case 'ask-about-edit':
      return 'ask whether to rework after the edit of the ticket';
    case 'resolve-threads':
      return `resolve ${count(action.threads.length, 'fixed thread')}`;
    case 'ask-reviews':
      return 'ask for reviews';
    case 'tell-ticket':
      return `post the ready comment on the ${nounOf(action)}`;
    case 'tell-halt':
      return `comment on the ${nounOf(action)} why work has stopped`;
    case 'close':
      return `close the empty draft: ${action.reason}`;
    case 'retarget':
      return `change its base to ${oneLine(action.base)}`;
    case 'restore':
      return 'reopen it, since it was closed only because its base was deleted';
    case 'ask-about-rejection':
      return 'ask what to do now that the pull request below it is gone';
    case 'withdraw-question':
      return `continue: ${action.reason}`;
    case 'split':
      return `${action.split.state === 'agreed' ? 'file the sub-issues, and ' : ''}close the empty draft`;
    case 'describe':
      return 'update the checklist';
    case 'link-companions':
      return "link to the ticket's other pull requests";
    case 'ask-repository':
      return 'ask which repository it belongs to';
    case 'choose-repository':
      return `take ${oneLine(action.comment.author)}'s answer: ${action.names.join(' and ')}`;
    case 'park':
    case 'give-up':
      return `park: ${action.reason}`;
    case 'release':
      return `release the ticket: ${action.reason}`;
    case 'resume':
      return 'resume';
    case 'move-ticket':
      return `move the ticket to the ${action.to} column`;
    case 'notify':
      return `send the "${action.alert.event}" alert`;
    case 'clean':
      return `remove the worktree${action.machine ? ` on ${action.machine}` : ''}, unless it has unpushed work`;
    case 'obey-stop':
      return `stop, as ${oneLine(action.stop.author)} asked in Linear`;
    case 'answer-delegation':
      return `answer ${oneLine(action.comment.author)}'s delegation: ${action.reason}`;
    case 'open-panel':
      return "open Linear's agent panel";
    case 'update-panel':
      return "update Linear's agent panel";
  }
}

export function subjectOf(action: Job | Subject): Subject {
  const { key, label, pr } =
    'key' in action ? action : { desk: DESK, 'propose-rules': RULES, trial: TRIAL }[action.kind];
  return { key, label, pr, ...(action.repoName && { repoName: action.repoName }) };
}

export function isWorkJob(job: Job): job is WorkJob {
  return 'key' in job;
}

/** `ENG-12`, or `ENG-12 (api)` among several repositories. */
export function labelOf({ label, repoName }: Pick<Subject, 'label' | 'repoName'>): string {
  return repoName ? `${label} (${repoName})` : label;
}

/** The label, with the pull request if there is one. */
export function nameOf(action: Job | Subject): string {
  const { label, pr, repoName } = subjectOf(action);
  if (pr === null) return labelOf({ label, repoName });
  return label === `#${pr}` ? pullName(pr, repoName) : `${label} ${pullName(pr, repoName)}`;
}

/** `#12`, or `api#12` among several repositories. */
export function pullName(pr: number, repoName = ''): string {
  return `${repoName}#${pr}`;
}

export function isSameJob(a: Job, b: Job): boolean {
  const identity = (job: Job): string =>
    job.kind === 'desk'
      ? job.comment.id
      : [subjectOf(job).key, subjectOf(job).pr, job.kind === 'repair' && job.cause].join();
  return a.kind === b.kind && identity(a) === identity(b);
}
