import type { Pull } from '../domain/pull.ts';
import type { Ticket } from '../domain/ticket.ts';
import { probeGitHub } from '../github/probe.ts';
import { namedByOpenPulls } from '../plan/queue.ts';
import { lastReadings } from './readings.ts';
import type { Services } from './services.ts';

/** Our pull requests for a ticket as they stand now, and a refusal if anyone has one open for it. */
export async function pullsFor(services: Services, ticket: Ticket): Promise<{ ours: Pull[]; refusal: string | null }> {
  const reading = await probeGitHub(services.github, lastReadings(services, services.store).github);
  const ours = reading.pulls.filter(({ origin }) => origin.key === ticket.key);
  const open = ours.find(({ state }) => state === 'open')?.number ?? namedByOpenPulls(reading).get(ticket.label);
  return { ours, refusal: open ? `pull request #${open} is already open for it` : null };
}
