import type { TicketComment } from './comment.ts';

/** Linear's agent panel on a ticket. Its API calls it an agent session. */
export interface Panel {
  id: string;
  key: string;
  label: string;
  /** The first comment of its thread. */
  thread: string | null;
  createdAt: number;
  /** When it was read, Linear was waiting to hear from us. */
  isOpen: boolean;
  /** The last thing that a person did in it. `refusal` says why that steers nothing. */
  request: { id: string; refusal: string | null };
}

/** What a probe reads in addition, when we are a Linear agent. */
export interface AgentRemote {
  /** The requests to stop that have no answer yet. */
  stops: TicketComment[];
  /** Oldest first. Null while Linear's agent API fails. */
  panels: Panel[] | null;
  /** The tickets whose panel another repository keeps. */
  shownElsewhere?: string[];
}

export interface PanelLine {
  /** A `thought` says that work goes on, an `elicitation` waits for a reply, and a `response` ends the turn. */
  type: 'thought' | 'elicitation' | 'response';
  body: string;
  /** The next line replaces it. */
  ephemeral?: boolean;
}

export interface PanelStep {
  content: string;
  status: 'pending' | 'inProgress' | 'completed' | 'canceled';
}

/** One write to a panel. */
export interface PanelUpdate {
  /** The same for every try, so that the line is added once. */
  id: string;
  work: { steps: PanelStep[]; pull: { number: number; url: string } | null } | null;
  line: PanelLine | null;
}

/** What we last wrote to a panel. `line` and `work` are digests. */
export interface ShownPanel {
  at: number;
  request: string;
  type: PanelLine['type'];
  line: string;
  work: string;
}

export interface PanelRecords {
  shown: Record<string, ShownPanel>;
  /** When a write last failed, by the ticket's key, or under `EVERY_PANEL`. */
  failedAt: Record<string, number>;
}

/** What is known of our sessions, and what the next probe starts from. */
export interface SessionReading {
  /** `mention` is the comment that started it, if that is in another thread. */
  panels: (Panel & { mention: string | null; isDismissed: boolean })[];
  /** Stops, and the replies that have no comment. For a stop, `target` is the comment that it left. */
  messages: TicketComment[];
  /** The prompts that the overlap still returns. */
  heard: string[];
  cursor: number;
}
