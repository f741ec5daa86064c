import type { Comment, TicketComment } from './comment.ts';

/** Where a ticket stands, whatever its team calls the column. */
export type ColumnKind = 'backlog' | 'ready' | 'working' | 'review' | 'elsewhere' | 'done' | 'cancelled';

/** A Linear issue, or a task that was typed in. */
export interface Ticket {
  /** Never changes. Everything in the store is filed under it. */
  key: string;
  /** What people call it: ENG-12. */
  label: string;
  title: string;
  /** Changes with its title or description. Null where a probe did not read those. */
  textDigest: string | null;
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
  /** Set from our claim until its pull request is linked. */
  claim: Claim | null;
  /** With several repositories: the claim of each, by its name. */
  claims?: Record<string, Claim>;
  /** Set from when it is delegated to our Linear agent until we answer that. */
  delegation?: Delegation;
  /** The open ones. A probe reads them only for a ticket that could be taken, or has an open pull request. */
  subIssues?: SubIssue[];
}

export interface Claim {
  /** Who had the ticket when we claimed it. */
  assignee: string | null;
  /** It was claimed for several repositories at once. */
  isShared?: boolean;
  /** When a shared claim was last made. */
  at?: number;
}

export interface SubIssue extends Pick<Ticket, 'key' | 'label' | 'column' | 'columnKind'> {
  /** In progress, in review, or in any other column between those and Done. */
  isStarted: boolean;
  assignee: string | null;
  isBlockedByParent: boolean;
}

/** One part of a ticket that an author proposes to split. */
export interface Part {
  title: string;
  description: string;
}

export interface Delegation {
  request: TicketComment;
  /** Why it does not count. */
  refusal: string | null;
}

/** A ticket with everything that an agent is told about it. */
export interface TicketDetails extends Ticket {
  description: string;
  labels: string[];
  branch: string;
  /** How many tickets it is a sub-issue of, directly or not. It is counted up to two. */
  ancestors?: number;
  thread: Comment[];
  unanswered: TicketComment[];
}

/** What a ticket is linked to. A null stands for the words of someone who may not steer. */
export interface TicketLinks {
  attachments: { title: string | null; url: string | null }[];
  related: RelatedTicket[];
}

export interface RelatedTicket {
  relation: 'parent' | 'sub-issue' | 'blocker' | 'related';
  label: string;
  column: string;
  text: { title: string; description: string } | null;
  pullUrls: string[];
}

/** A ticket that we created because a comment on a pull request asked for it, or agreed to it. */
export interface FiledTicket {
  label: string;
  title: string;
  url: string | null;
  pr: number;
}
