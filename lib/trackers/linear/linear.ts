import type { SessionReading } from '../../domain/panel.ts';
import { digest, hasWord } from '../../text/format.ts';
import type { Board } from './board.ts';
import type { LinearApi } from './client.ts';

interface Link {
  title: string;
  url: string;
}

/** Everything that reading from and writing to one workspace needs. */
export interface Linear {
  api: LinearApi;
  board: Board;
  trigger: string;
  /** The link that sits on a ticket from our claim until its pull request is linked. It outlives a lost store. */
  claim: Link;
  /** With several repositories: this one's name, and the claim of each by its name. */
  repositories?: { own: string; claims: Record<string, Link> };
  redact(text: string): string;
  /** For an agent: its sessions, as the last probe read them. */
  lastSessions?(): SessionReading | undefined;
}

/** Far more than anyone reads in a comment. */
export const BODY_LIMIT = 30_000;

/** The trigger word, and a mention of our agent, which does the same. */
export function triggerWords({ trigger, board }: Linear): string[] {
  return [trigger, ...(board.agent?.mentions ?? [])];
}

export function holdsTrigger(text: string | null, linear: Linear): boolean {
  return triggerWords(linear).some((word) => hasWord(text ?? '', word));
}

/** Linear shows HTML comments as text, so what we write there starts with this instead. */
export const SIGNATURE = '🌙';

const checksum = (start: string): string => digest(`linear-orchestrator:${start}`, 8);

/**
 * The same parts always give the same id, and Linear refuses an id that exists, so nothing is created twice.
 * It has the shape of a version 4 UUID, which Linear demands, and ends in a checksum of its own start.
 */
export function derivedId(...parts: string[]): string {
  const hex = digest(JSON.stringify(parts), 22);
  const start = `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${hex.slice(18)}`;
  return start + checksum(start);
}

/** The API key is usually a person's own, so this, and not the author, tells our comments from theirs. */
export function isDerivedId(id: string): boolean {
  return id.slice(-8) === checksum(id.slice(0, -8));
}

/** Linear does not say whether an empty list matches nothing or everything, so it gets an id that nothing has. */
export const among = (ids: string[]): object => ({ id: { in: ids.length > 0 ? ids : [derivedId('nothing')] } });

/** GitHub's names are the same in any case, and a claim's title holds one. */
export const isTitled = ({ title }: { title: string }, claim: Link): boolean =>
  title.toLowerCase() === claim.title.toLowerCase();

export const claimsOf = ({ claim, repositories }: Linear): Link[] => Object.values(repositories?.claims ?? { claim });

/** The idempotency key of the comment that asks for a ticket's repository. */
export const REPOSITORY_QUESTION = 'which-repository';

export const saidId = (key: string, idempotencyKey: string): string => derivedId('say', key, idempotencyKey);

export function answerId(commentId: string): string {
  return derivedId('answer', commentId);
}

/** Typing `model:sonnet` in Linear's label picker makes the label `sonnet` in the group `model`. This is what was typed. */
export function fullLabelName(name: string, group: string | undefined): string {
  return group ? `${group}:${name}` : name;
}
