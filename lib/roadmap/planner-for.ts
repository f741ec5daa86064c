import type { Settings } from '../config/settings.ts';
import { type Linear, SIGNATURE } from '../trackers/linear/linear.ts';
import { triggerLabels } from '../trackers/linear/trigger.ts';
import type { Planner } from './planner.ts';

/** What the MCP tools work with when a person's own client calls them. */
export function plannerFor(
  { api, board, redact }: Pick<Linear, 'api' | 'board' | 'redact'>,
  settings: Settings,
): Planner {
  const defaults = {
    teamId: board.team.id,
    readyStatus: settings.LO_READY_STATUS,
    tier1UserId: board.tiers[0]?.[0],
    takesUnassignedBacklog: settings.LO_ALLOW_BACKLOG && settings.LO_ALLOW_UNASSIGNED,
  };
  return { api, defaults, outgoing: redact };
}

/** What our own agents write is signed, so that it cannot call the orchestrator back. */
export function agentPlanner(linear: Linear, settings: Settings): Planner {
  return { ...plannerFor(linear, settings), signature: SIGNATURE, reservedLabels: triggerLabels(linear.trigger) };
}
