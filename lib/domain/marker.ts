import type { View } from './view.ts';

export type RepairCause = 'conflict' | 'ci' | 'screenshot';
export type RedraftCause = 'conflict' | 'ci' | 'change';

export interface PublishedScreenshot {
  caption: string;
  url: string;
  /** Its name in the state folder of the machine that took it. */
  file: string | null;
}

/** What a comment or the description says, as data for the report. It decides nothing. */
export interface Details {
  findings?: string[];
  /** The findings that the fix pass did not fix, and why. */
  left?: string[];
  decisions?: string[];
  screenshots?: PublishedScreenshot[];
  /** What a person must read or answer before the work goes on. */
  question?: string;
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
}

interface Reply {
  /** It promises a change. */
  owes?: boolean;
  draftToggles: number;
}

/**
 * What one of our comments records. A conclusion belongs to a commit, never to a time.
 * `draftToggles` is how often the pull request had gone into or out of draft when the comment was posted.
 * `acks` are the ids of the comments that it answers.
 */
export type Marker = {
  /** The job that posted it, so that a retry finds it and posts no second one. */
  job?: string;
  /** Its place among our comments. GitHub's times are whole seconds, too coarse to order them by. */
  seq?: number;
  details?: Details;
} & (
  | ({ kind: 'work' } & Push) // a first version, or a rework
  | ({ kind: 'fix' } & Push)
  | ({ kind: 'repair'; cause: RepairCause } & Push)
  | ({ kind: 'review'; head: string; findings: number } & VisibleChange)
  | { kind: 'screenshot'; head: string; failed?: boolean }
  | ({ kind: 'answer'; acks: string[] } & Reply)
  | ({ kind: 'resumed' } & Reply) // a person spoke somewhere other than on the pull request
  | { kind: 'finding' } // the ticket asked a question, and the answer is the whole product
  | { kind: 'blocked' }
  | { kind: 'parked'; acks: string[] }
  | { kind: 'ready'; head: string; draftToggles: number }
  | { kind: 'draft'; head: string; draftToggles: number; cause: RedraftCause }
);

/** A marker as it was read from a pull request, optionally of certain kinds. */
export type PostedMarker<Kind extends Marker['kind'] = Marker['kind']> = Extract<Marker, { kind: Kind }> & {
  id: string;
  createdAt: number;
  /** What the comment says. A probe keeps it only for the markers that halt the work. */
  text: string;
};
