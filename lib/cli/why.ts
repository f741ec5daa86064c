import type { GateConfig } from '../config/config.ts';
import { ServiceError } from '../domain/errors.ts';
import type { Route } from '../domain/routing.ts';
import type { Ticket } from '../domain/ticket.ts';
import type { World } from '../domain/world.ts';
import { anyRepository } from '../loop/services.ts';
import { type Status, statusOf } from '../loop/status.ts';
import { lines } from '../machine/terminal.ts';
import { nameOf } from '../plan/actions.ts';
import { hostOf } from '../plan/distribute.ts';
import { findItems } from '../plan/names.ts';
import { questionBeyondReason } from '../plan/questions.ts';
import { labelsIn } from '../plan/queue.ts';
import { describeRoute, routeOf } from '../plan/routing.ts';
import { Store } from '../store/store.ts';
import { count, dollars, oneLine } from '../text/format.ts';
import { readHints } from '../trackers/linear/route-hints.ts';
import { findKey, readTicket } from '../trackers/linear/ticket.ts';
import { type Common, configure, report } from './command.ts';
import { currentWorlds } from './current-world.ts';
import { servicesFor } from './identify.ts';
import { pieces } from './show.ts';

export async function why(options: Common, name: string): Promise<void> {
  const config = configure(options);
  const store = Store.peek(config.stateDir);
  const worlds = await including(name, await currentWorlds(config, store), config, store);
  const status = statusOf(config, store, worlds);
  const explained = findItems(status.items, name).map((item) => explain(item, status, worlds));
  const [first, ...others] = explained.map(({ value }) => value);
  report(options, { ...first, ...(others.length > 0 && { others }) }, explained.map(({ text }) => text).join('\n\n'));
}

function explain(item: Status['items'][number], status: Status, worlds: World[]): { value: object; text: string } {
  const world = worlds.find(({ policy }) => policy.repo === item.repo) ?? hostOf(worlds);
  const { failures = 0, lastError = null } = world.local.records[item.key] ?? {};
  const doing = status.agents.find(({ key, repoName }) => key === item.key && repoName === item.repoName)?.doing;
  const stuck = status.gate.overdue ?? status.machine.diskFull;
  const question = questionBeyondReason(item);
  const text = lines(
    `${nameOf(item)}  ${oneLine(item.title)}`,
    question ? `${item.stage}:\n${question.replace(/^/gm, '│ ')}` : `${item.stage}: ${item.reason}`,
    item.route?.rule && `Repository: ${describeRoute(item.route)}.`,
    item.machine && `Its worktree and session are on the machine ${item.machine}.`,
    doing && `Just now: ${doing}`,
    ...(item.evidence ? pieces(item.evidence).map(({ label, text }) => `  ${label}: ${text}`) : []),
    ...item.objections.map((text) => `Do not merge yet: ${text}`),
    ...item.refused.map((text) => `Refused: ${text}`),
    item.refused.length > 0 && 'That is tried again after `retry`, or when this work changes.',
    item.unanswered > 0 && `${count(item.unanswered, 'comment')} not answered yet.`,
    ...item.skipped.map(({ author, why }) => `A comment by ${oneLine(author)} was skipped: ${why}.`),
    failures > 0 && `${count(failures, 'attempt')} failed, the last with: ${lastError}`,
    item.costUsd > 0 && `It has cost ${dollars(item.costUsd)}.`,
    world.unreadable && `Nothing changes while a service cannot be read: ${world.unreadable}`,
    stuck && `No agent starts, because ${stuck}.`,
    !status.gate.pid && 'The gate is not running. Start it with `start`.',
    item.prUrl ?? item.ticketUrl,
  );
  return { value: { ...item, failures, lastError }, text };
}

/** A probe reads only the tickets that it might take. Any other is fetched, for the same rules to judge. */
async function including(name: string, worlds: World[], config: GateConfig, store: Store): Promise<World[]> {
  const [label] = labelsIn(name.replace(/^.*#/, ''));
  const inSight = worlds.flatMap(({ remote }) => [
    ...(remote.allTickets ?? remote.tickets),
    ...remote.pulls.map(({ origin }) => origin),
  ]);
  if (!label || inSight.some((one) => one.label === label) || !config.credentials.linear) return worlds;
  const { linear } = anyRepository(await servicesFor(config, store));
  try {
    const ticket = linear && (await readTicket(linear, await findKey(linear, label)));
    if (!ticket) return worlds;
    const route = config.routing && routeOf(ticket.key, await readHints(linear, [ticket.key]), config.routing);
    return withTicket(worlds, ticket, route);
  } catch (error) {
    if (error instanceof ServiceError && error.kind === 'refused') return worlds;
    throw error;
  }
}

function withTicket(worlds: World[], ticket: Ticket, route: Route | undefined): World[] {
  return worlds.map((world) => {
    const { tickets, unrouted } = world.remote;
    const isHere = !route || route.names.includes(world.policy.repoName ?? '');
    const remote = {
      ...world.remote,
      tickets: isHere ? [...tickets, ticket] : tickets,
      routes: route && { [ticket.key]: route },
      unrouted: unrouted && route?.names.length === 0 ? { ...unrouted, tickets: [ticket] } : unrouted,
    };
    return { ...world, remote };
  });
}
