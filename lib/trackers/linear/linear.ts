import type { Board } from './board.ts';
import type { LinearApi } from './client.ts';

/** Everything that reading from and writing to one workspace needs. */
export interface Linear {
  api: LinearApi;
  board: Board;
  trigger: string;
  /** The link that sits on a ticket from our claim until its pull request is linked. It outlives a lost store. */
  claim: { title: string; url: string };
  redact(text: string): string;
}

/** Linear shows HTML comments as text, so what we write there starts with this instead. */
export const SIGNATURE = '🌙';
