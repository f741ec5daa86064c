import type { LinearApi } from '../trackers/linear/client.ts';

/** Everything that the planning operations need. */
export interface Planner {
  api: LinearApi;
  defaults: {
    teamId?: string;
    readyStatus: string;
    tier1UserId?: string;
    /** The gate takes even unassigned tickets from the Backlog, so a ticket cannot wait there for its blockers. */
    takesUnassignedBacklog?: boolean;
  };
  /** Applied to every text before it is written to Linear. */
  outgoing(text: string): string;
  /** When set, it starts the description of every issue whose words are written here, so that they trigger nothing. */
  signature?: string;
  /** Labels that may not be put on an issue: the trigger's, which call even from a signed one. */
  reservedLabels?: string[];
}

/** A description as it is to be stored. */
export function outgoingDescription({ outgoing, signature }: Planner, text: string): string {
  if (!signature) return outgoing(text);
  // An agent that edits its own ticket sends back what it read, signature included.
  const unsigned = text.startsWith(signature) ? text.slice(signature.length).trimStart() : text;
  return signed(signature, outgoing(unsigned));
}

/** On a line of its own, so that a heading or list that opens the text still is one. */
export function signed(signature: string, text: string): string {
  return text ? `${signature}\n\n${text}` : signature;
}
