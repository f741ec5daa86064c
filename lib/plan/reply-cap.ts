// LO_REPLIES_PER_HOUR ends a conversation with a bot that answers every answer.
import type { Pull } from '../domain/pull.ts';
import type { World } from '../domain/world.ts';

export const HOUR_MS = 3_600_000;

export function cappedOnPull({ markers }: Pull, world: World): string | null {
  const recent = markers.filter(({ kind, createdAt }) => kind === 'answer' && world.now - createdAt < HOUR_MS);
  return capped(recent.length, 'this pull request', world);
}

export function cappedOnTicket({ key, label }: { key: string; label: string }, world: World): string | null {
  return capped(world.local.repliedOn.filter((one) => one === key).length, label, world);
}

function capped(replies: number, where: string, { policy: { repliesPerHour } }: World): string | null {
  return replies >= repliesPerHour ? `waiting: LO_REPLIES_PER_HOUR (${repliesPerHour}) is used up on ${where}` : null;
}
