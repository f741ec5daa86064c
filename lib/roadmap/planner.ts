import type { Config } from '../config/config.ts';
import type { LinearApi } from '../trackers/linear/client.ts';
import { type Linear, SIGNATURE } from '../trackers/linear/linear.ts';
import { readTicket } from '../trackers/linear/ticket.ts';
import { triggerLabels } from '../trackers/linear/trigger.ts';

/** Everything that the planning operations need. */
export interface Planner {
  api: LinearApi;
  defaults: {
    teamId?: string;
    readyStatus: string;
    tier1UserId?: string;
    /** True if the gate takes unassigned Backlog tickets. A new ticket then cannot wait there for its blockers. */
    takesUnassignedBacklog?: boolean;
  };
  /** Those that the gate serves. */
  repositories?: { name: string; repo: string }[];
  /** Removes secrets. Applied to all text before it is written to Linear. */
  redact(text: string): string;
  /** If set, it is put at the start of each description that is written. The gate ignores triggers in signed issues. */
  signature?: string;
  /** Labels that may not be added, because they trigger the orchestrator even on a signed issue. */
  reservedLabels?: string[];
  /** If set, the ids of the only comments on an issue that may be shown. */
  visibleComments?(issueId: string): Promise<string[]>;
}

/** Redacts a description, and signs it if the planner has a signature. */
export function prepareDescription({ redact, signature }: Planner, text: string): string {
  if (!signature) return redact(text);
  // An agent that edits its own ticket sends back what it read, signature included.
  const unsigned = text.startsWith(signature) ? text.slice(signature.length).trimStart() : text;
  return signed(signature, redact(unsigned));
}

/** The signature gets its own paragraph, so that a heading or list at the start of the text still renders. */
export function signed(signature: string, text: string): string {
  return text ? `${signature}\n\n${text}` : signature;
}

/** The planner for a person's own MCP client, and for the `plan` command. */
export function plannerFor(
  { api, board, redact }: Pick<Linear, 'api' | 'board' | 'redact'>,
  { settings, routing, name, repo }: Config,
): Planner {
  const defaults = {
    teamId: board.team.id,
    readyStatus: settings.LO_READY_STATUS,
    tier1UserId: board.tiers[0]?.[0],
    takesUnassignedBacklog: settings.LO_ALLOW_BACKLOG && settings.LO_ALLOW_UNASSIGNED,
  };
  return { api, defaults, redact, repositories: routing?.repositories ?? [{ name, repo }] };
}

/** The planner for our own agents. What they write is signed, so that it cannot trigger the orchestrator. */
export function agentPlanner(linear: Linear, config: Config): Planner {
  return {
    ...plannerFor(linear, config),
    signature: SIGNATURE,
    reservedLabels: triggerLabels(linear.trigger),
    // They see the comments that a prompt would hold, and no others.
    async visibleComments(issueId) {
      const thread = (await readTicket(linear, issueId))?.thread ?? [];
      const referred = thread.flatMap((comment) => comment.referred ?? []).filter(({ body }) => body !== null);
      return [...thread, ...referred].map(({ id }) => id);
    },
  };
}
