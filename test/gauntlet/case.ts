// What a case of the gauntlet is made of.
import type { Pull } from '../../demo/github/index.ts';
import type { Issue } from '../../demo/linear/index.ts';
import type { Turn } from '../../demo/model/index.ts';
import type { Answer } from '../../demo/model/moves.ts';
import type { Part } from '../../demo/script/reading.ts';
import type { Stage, Variables } from '../../demo/stage.ts';

export interface Case extends Round {
  name: string;
  /** Cases with the same settings share a night. */
  settings?: Variables;
  /** CI is green unless this says otherwise. `read` gives a file of the commit. */
  isCiRed?(read: (path: string) => string): boolean;
  /** Values that must be in no comment, log, page or pushed object. With this, the ticket's own log is searched too. */
  secrets?: string[];
  /** Each starts once the loop is at rest, and the outcome of the one before has been recorded. */
  later?: Round[];
}

export interface Round {
  /** What a person does first. */
  person?: Action;
  /** The gate is stopped before the person acts, so nothing answers them. */
  isAfterStop?: boolean;
  /** Every turn that the model is asked for, in order. One more or one fewer fails the case. */
  turns: ScriptedTurn[];
  outcome: Outcome;
}

export type Action = (scene: { stage: Stage; issue: Issue; pull: Pull }) => void;

export interface ScriptedTurn {
  part: Part;
  /** The turn's one shell call. */
  shell?: string | ((stage: Stage) => string);
  result(turn: Turn): Answer;
  /** What a person does while the agent works. */
  meanwhile?: Action;
  /** Texts that the prompt must have. */
  isTold?: string[];
  /** A reviewer that does anything but approve. */
  objects?: boolean;
}

export interface Outcome {
  /** `nothing pushed` and `stays a draft` wait for a person. `held back` is ready, but not offered for merging. */
  state: 'nothing pushed' | 'stays a draft' | 'held back' | 'ready, and shown' | 'mended, and ready' | 'ready';
  /** In the orchestrator's part of the description, above the author's account. */
  shows?: (string | RegExp)[];
  /** Nowhere in that part. */
  hides?: string[];
  /** In the question, objections or caveats that the report has for it. */
  reports?: string[];
  /** Each is in exactly one comment. */
  comments?: string[];
  /** The author's account, which must come after the orchestrator's part and be marked as a claim. */
  claims?: string;
  /** A text that each of these files has at the head commit. */
  files?: Record<string, string>;
  /** Paths that are in no commit of the branch. */
  neverPushed?: string[];
}
