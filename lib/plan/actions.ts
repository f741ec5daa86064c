import type { TicketComment, UnansweredComment } from '../domain/comment.ts';
import type { RepairCause } from '../domain/pull.ts';
import { oneLine } from '../text/format.ts';
import type { Checklist } from './evidence.ts';

/** What an action is about. */
export interface Work {
  key: string;
  label: string;
  pr: number | null;
}

export const DESK: Work = { key: 'desk', label: 'desk', pr: null };

/** An action that needs a slot. It is plain data, and a worker reads everything else for itself. */
export type Job = Work &
  (
    | { kind: 'author' }
    | { kind: 'review' | 'fix' | 'screenshot' | 'reply'; pr: number }
    | { kind: 'repair'; pr: number; cause: RepairCause }
    | { kind: 'desk'; note: TicketComment }
  );

export interface Alert {
  event: 'ready' | 'blocked' | 'parked' | 'paused';
  ticket: string | null;
  title: string | null;
  url: string | null;
  reason: string;
}

/** An action that needs no agent. One with a `once` key is planned only until that key is recorded. */
export type Chore = Work & { once?: string } & (
    | { kind: 'see'; note: UnansweredComment }
    | { kind: 'hand-in'; jobId: string; note: UnansweredComment }
    | { kind: 'stop'; jobId: string; reason: string }
    | { kind: 'promote'; pr: number }
    | { kind: 'redraft'; pr: number; cause: 'conflict' | 'ci' | 'change'; reason: string }
    | { kind: 'describe'; pr: number; checklist: Checklist }
    | { kind: 'park'; reason: string; detail: string | null; notes: UnansweredComment[] }
    | { kind: 'resume'; pr: number }
    | { kind: 'move-ticket'; to: 'working' | 'review' }
    | { kind: 'notify'; alert: Alert }
    | { kind: 'clean'; folder: string }
  );

const REPAIRS: Record<RepairCause, string> = {
  conflict: 'resolve the conflict',
  ci: 'repair red CI',
  screenshot: 'repair the page that could not be pictured',
};

/** What the action does, as an imperative. */
export function describeAction(action: Job | Chore): string {
  switch (action.kind) {
    case 'author':
      return action.pr === null ? 'take the ticket' : 'write the change';
    case 'review':
      return 'review in a fresh session';
    case 'fix':
      return 'fix what the review found';
    case 'repair':
      return REPAIRS[action.cause];
    case 'screenshot':
      return 'take screenshots';
    case 'reply':
      return 'answer comments';
    case 'desk':
      return `answer ${oneLine(action.note.author)} on ${action.note.label}`;
    case 'see':
      return `mark ${oneLine(action.note.author)}'s comment as seen`;
    case 'hand-in':
      return `hand ${oneLine(action.note.author)}'s comment to the running agent`;
    case 'stop':
      return `stop the agent: ${action.reason}`;
    case 'promote':
      return 'mark ready for review';
    case 'redraft':
      return `turn back into a draft: ${action.reason}`;
    case 'describe':
      return 'update the checklist';
    case 'park':
      return `park: ${action.reason}`;
    case 'resume':
      return 'resume';
    case 'move-ticket':
      return `move the ticket to the ${action.to} column`;
    case 'notify':
      return `send the "${action.alert.event}" alert`;
    case 'clean':
      return 'remove the worktree, unless it holds unpushed work';
  }
}

export function nameOf({ label, pr }: Work): string {
  return pr === null || label === `#${pr}` ? label : `${label} #${pr}`;
}
