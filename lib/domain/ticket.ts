import type { Comment, TicketComment } from './comment.ts';

/** Where a ticket stands, whatever its team calls the column. */
export type ColumnKind = 'backlog' | 'ready' | 'working' | 'review' | 'elsewhere' | 'done' | 'cancelled';

/** A piece of work: a Linear issue, or a task that was typed in. */
export interface Ticket {
  /** Never changes. Everything in the store is filed under it. */
  key: string;
  /** What people call it: ENG-12. */
  label: string;
  title: string;
  source: 'linear' | 'task';
  url: string | null;
  column: string;
  columnKind: ColumnKind;
  assignee: { id: string; name: string } | null;
  /** Linear's scale: 1 is urgent, 4 is low, 0 is none. */
  priority: number;
  createdAt: number;
  archived: boolean;
  blockedBy: string[];
  /** We took it, and its pull request is not linked yet. */
  claimed: boolean;
}

/** A ticket with everything that an agent is told about it. */
export interface TicketDetails extends Ticket {
  description: string;
  labels: string[];
  branch: string;
  thread: Comment[];
  unanswered: TicketComment[];
}
