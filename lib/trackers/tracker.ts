import type { Reaction, TicketComment } from '../domain/comment.ts';
import type { Pull } from '../domain/pull.ts';
import type { RouteHints } from '../domain/routing.ts';
import type { Part, Ticket, TicketDetails, TicketLinks } from '../domain/ticket.ts';
import type { Remote } from '../domain/world.ts';
import type { DownloadedImage } from '../machine/images.ts';
import type { ProbeScope } from '../plan/probe-scope.ts';
import { isBoardKey } from '../plan/queue.ts';

/** What a probe found. A tracker may add what helps its next probe to read only what has changed. */
export interface TrackerReading extends Pick<Remote, 'tickets' | 'unanswered' | 'skipped' | 'warnings' | 'agent'> {
  /** With several repositories. By the ticket's key. */
  hints?: Record<string, RouteHints>;
}

/** Where tickets and their comments live. Every write is safe to repeat. */
export interface Tracker {
  probe(scope: ProbeScope, last?: TrackerReading): Promise<TrackerReading>;
  /** A ticket as it stands now, or null if it is gone. A companion pull request names its repository in `copyFor`. */
  read(key: string, copyFor?: string): Promise<TicketDetails | null>;
  /** Its attachments, its parent, its blockers and the tickets related to it. */
  readLinks(key: string): Promise<TicketLinks>;
  /** Returns the time of the first claim, by the tracker's clock. `alsoFor` names other repositories to claim it for. */
  claim(ticket: Ticket, alsoFor?: string[]): Promise<number>;
  /** Ends the claim, and leaves the ticket where it is. */
  release(key: string): Promise<void>;
  /** Ends the claim, and leaves a link to the pull request in its place. */
  link(ticket: Ticket, pull: Pick<Pull, 'number' | 'url'>): Promise<void>;
  move(key: string, to: 'working' | 'review'): Promise<void>;
  /** Comments on a ticket, once for each `idempotencyKey`. */
  say(key: string, idempotencyKey: string, text: string): Promise<void>;
  /** Answers a comment, once. */
  answer(comment: TicketComment, text: string): Promise<void>;
  /** Shows the comment's author that it has been seen. */
  react(comment: TicketComment, reaction?: Reaction): Promise<void>;
  /** The id of the GitHub account that the ticket's assignee has connected, if any. */
  assigneeOnGitHub(key: string): Promise<number | null>;
  /**
   * Files a ticket where the loop will take it, once for each `idempotencyKey`. It is related to the ticket `sourceKey`,
   * and gets its project and priority. `askedBy` signs a task's first message.
   */
  file(
    idempotencyKey: string,
    title: string,
    description: string,
    sourceKey?: string,
    askedBy?: string,
  ): Promise<{ label: string; url: string | null }>;
  /** Saves into `dir` the images that a text embeds from this tracker, and the uploaded files that it links. */
  downloadImages(text: string, dir: string): Promise<DownloadedImage[]>;
}

/** A tracker whose tickets can have sub-issues, and can belong to any repository. */
export interface BoardTracker extends Tracker {
  /** What a ticket and its ancestors say about their repositories, by their keys. */
  readHints(key: string): Promise<Record<string, RouteHints>>;
  /** Asks for a ticket's repository, once. */
  askRepository(key: string, text: string): Promise<void>;
  recordRepository(key: string, names: string[]): Promise<void>;
  /**
   * Files the parts as sub-issues of the ticket `key`, once for each `idempotencyKey`. Each is blocked by the one before,
   * and gets the parent's team, assignee, project and priority.
   */
  fileSubIssues(key: string, idempotencyKey: string, parts: Part[]): Promise<Ticket[]>;
}

export interface Trackers {
  /** Null when it runs on GitHub alone. */
  board: BoardTracker | null;
  tasks: Tracker;
}

export function trackerOf({ board, tasks }: Trackers, key: string): Tracker {
  return board && isBoardKey(key) ? board : tasks;
}
