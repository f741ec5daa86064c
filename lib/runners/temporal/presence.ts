import type { Presence } from './messages.ts';
import { payloadOf, type Server, unlessNotFound } from './server.ts';

/** Of Temporal's PendingActivityState. */
const STARTED = 2;

/** A machine's last heartbeat, and whether Temporal still counts on it. Undefined if it has left, or sent none yet. */
export async function readPresence(
  server: Server,
  workflowId: string,
): Promise<(Presence & { isAlive: boolean }) | undefined> {
  const described = await server
    .call((client) => client.workflow.getHandle(workflowId).describe())
    .catch(unlessNotFound);
  const [activity] = described?.status.name === 'RUNNING' ? (described.raw.pendingActivities ?? []) : [];
  const presence = payloadOf<Presence>(activity?.heartbeatDetails);
  return presence && { ...presence, isAlive: activity?.state === STARTED && activity.attempt === presence.attempt };
}
