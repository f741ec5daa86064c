/** A comment by us, or by someone who may steer. */
export interface Comment {
  id: string;
  author: string;
  body: string;
  createdAt: number;
  isOurs?: boolean;
  /** The selected text of the ticket's description that its thread is about. */
  quoted?: string;
  /** The skipped comments that it asks us to address. They are apart from `body`, as they are not its author's word. */
  referred?: ReferredComment[];
}

export interface ReferredComment {
  id: string;
  author: string;
  /** Null if it was edited after we were asked to address it. */
  body: string | null;
}

/** A person's comment that has no answer yet. `plan` decides whether it gets one. */
export interface UnansweredComment extends Comment {
  place:
    | 'conversation'
    | 'review'
    | 'line'
    | 'label'
    | 'ticket-comment'
    | 'ticket-text'
    | 'delegation'
    | 'stop'
    | 'chat';
  /** The body was longer than COMMENT_READ_LIMIT. */
  cut: boolean;
  /** Of a line comment, whose body starts with the code that it is about. */
  ownWords?: string;
  url: string | null;
  /** What a reaction is attached to. */
  target: string;
  /** The first comment of its thread, where the place has threads. */
  thread: string | null;
}

export interface TicketComment extends UnansweredComment {
  key: string;
  label: string;
  /** It contains the trigger word. */
  hasTrigger: boolean;
  /** It has `hasTrigger` only because it was written in our panel. */
  isPanelReply?: boolean;
  /** The ticket's current assignee. It travels with the comment, as a probe skips the tickets of closed pull requests. */
  assignee?: string;
  /** Set if its thread is on the description, to which a reply must then be attached. */
  descriptionId?: string;
  /** Set on the copy that a companion pull request answers, to that one's owner/name. */
  copyFor?: string;
  /** It is in the thread in which we asked for the ticket's repository. */
  isReplyToQuestion?: boolean;
}

/** A comment that steers nothing. Its text is not kept, so that it can reach no prompt. */
export interface SkippedComment {
  author: string;
  why: string;
}

/** 👀 promises an answer. 👍 is one. */
export type Reaction = 'seen' | 'acknowledged';

/** What a review bot found. It is advice: it steers nothing, and only the `advice` job shows it to the author. */
export interface BotFinding
  extends Pick<UnansweredComment, 'id' | 'author' | 'createdAt' | 'place' | 'thread' | 'url'> {
  /** file:line, if it is on a line. */
  where: string;
  /** The code that it is about, and its words. A probe keeps neither. */
  context?: string;
  text: string;
}
