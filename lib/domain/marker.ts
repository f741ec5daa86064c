import type { Proof } from './proof.ts';
import type { BotFix, FixResponse, Review, Verdict } from './review.ts';
import type { Part } from './ticket.ts';
import type { View } from './view.ts';

export type RepairCause = 'conflict' | 'ci' | 'screenshot' | 'check' | 'stack';
export type RedraftCause = 'conflict' | 'ci' | 'change' | 'advice' | 'stack';
export type SplitVerdict = 'agreed' | 'declined';

export interface PublishedScreenshot {
  caption: string;
  url: string;
  /** Its name in the state folder of the machine that took it. */
  file: string | null;
}

/** The part of a marker that holds free text. */
export interface Details {
  review?: Review;
  responses?: FixResponse[];
  botFixes?: BotFix[];
  /** What the orchestrator saw on the marker's commit. */
  proof?: Proof;
  /** The person who overruled the review. */
  waivedBy?: string;
  /** In place of `review` and `responses`, from a release whose reviews had no verdict. */
  findings?: string[];
  left?: string[];
  /** The start of the author's account of the change. */
  solution?: string;
  decisions?: string[];
  screenshots?: PublishedScreenshot[];
  /** What a person must read or answer before the work goes on. */
  question?: string;
  /** The question is whether to split the ticket into these. */
  parts?: Part[];
  /** The labels of the sub-issues that they became. */
  filedAs?: string[];
}

/** What a commit means for screenshots. */
export interface VisibleChange {
  /** Users of the app can see the change. */
  visible?: boolean;
  /** The screenshots taken so far are out of date. */
  reshoot?: boolean;
  views?: View[];
}

export interface Push extends VisibleChange {
  head: string;
  /** The commit that the push started from. Absent if a review of that commit must not cover this one. */
  from?: string;
  /** Git merged the base in cleanly, and no agent took part. */
  clean?: boolean;
}

interface Judgement extends VisibleChange {
  head: string;
  /** How many stand. */
  findings: number;
  verdict?: Verdict;
}

export interface Reply {
  /** It promises a change. */
  owes?: boolean;
  /** A person asked for another try at what is in dispute. */
  retries?: boolean;
  /** The digest of an edited ticket's text, if a person said to leave the work as it is. */
  ticket?: string;
  /** What the person said to a proposed split. */
  split?: SplitVerdict;
  draftToggles: number;
}

/**
 * What one of our comments records. A conclusion belongs to a commit, never to a time.
 * `draftToggles` is how often the pull request had gone into or out of draft when the comment was posted.
 * `acks` are the ids of the comments that it answers.
 */
/** What a layer is stacked on after an update. Without `below`, it is no layer any more. */
export interface LayerUpdate {
  below?: number;
  on?: string;
  /** It left its stack, so its diff now holds the lower layers' changes, which its review did not see. */
  widened?: boolean;
}

export type Marker = {
  /** The job that posted it, so that a retry finds it and posts no second one. */
  job?: string;
  /** Its place among our comments. GitHub's times are whole seconds, too coarse to order them by. */
  seq?: number;
  details?: Details;
  /** The line comments that it promises to meet, or has met. Their threads are resolved once a later review approves. */
  fixes?: string[];
} & (
  | ({ kind: 'work'; ticket?: string } & Push) // a first version, or a rework
  | ({ kind: 'fix' } & Push)
  | ({ kind: 'advice'; judged: string; acks: string[] } & Push) // on bots' findings. With no fix, `head` is `judged`
  | { kind: 'advice-reply' } // the same, in one finding's thread
  | ({ kind: 'repair'; cause: RepairCause; retitled?: boolean } & Push & LayerUpdate) // `retitled`: a new title, and no commit
  | ({ kind: 'review' } & Judgement)
  | ({ kind: 'recheck' } & Judgement) // of what we pushed after the review
  | { kind: 'check'; head: string } // on a commit that we did not push
  | { kind: 'disputed'; head: string }
  | { kind: 'waived' } // a person marked it ready despite the review
  | { kind: 'moved' } // another machine goes on with it
  | { kind: 'edited' } // the ticket changed after the pull request was ready
  | { kind: 'screenshot'; head: string; failed?: boolean }
  | ({ kind: 'answer'; acks: string[] } & Reply)
  | ({ kind: 'resumed' } & Reply) // a person spoke somewhere other than on the pull request
  | { kind: 'resolved'; comments: string[] } // the thread of these line comments
  | { kind: 'finding' } // the ticket asked a question, and the answer is the whole product
  | { kind: 'blocked' }
  | { kind: 'parked'; acks: string[]; waiting?: string[] } // `waiting` comments are answered once the park is lifted
  | { kind: 'closed' } // an empty draft, whose ticket was cancelled or split
  | { kind: 'ready'; head: string; draftToggles: number; handover?: boolean }
  | { kind: 'draft'; head: string; draftToggles: number; cause: RedraftCause }
);

/** A marker as it was read from a pull request, optionally of certain kinds. */
export type PostedMarker<Kind extends Marker['kind'] = Marker['kind']> = Extract<Marker, { kind: Kind }> & {
  id: string;
  createdAt: number;
  /** What the comment says. A probe keeps it only for the markers that halt the work. */
  text: string;
};
