import type { Config } from '../config/config.ts';
import { ServiceError } from '../domain/errors.ts';
import type { World } from '../domain/world.ts';
import { findItem } from '../loop/control.ts';
import { statusOf } from '../loop/status.ts';
import { lines } from '../machine/terminal.ts';
import { nameOf } from '../plan/actions.ts';
import { questionBeyondReason } from '../plan/questions.ts';
import { labelsIn } from '../plan/queue.ts';
import { Store } from '../store/store.ts';
import { count, dollars, oneLine } from '../text/format.ts';
import { findKey, readTicket } from '../trackers/linear/ticket.ts';
import { type Common, configure, report } from './command.ts';
import { currentWorld } from './current-world.ts';
import { servicesFor } from './identify.ts';
import { pieces } from './show.ts';

export async function why(options: Common, name: string): Promise<void> {
  const config = configure(options);
  const store = Store.peek(config.stateDir);
  const world = await including(name, await currentWorld(config, store), config, store);
  const status = statusOf(config, store, world);
  const item = findItem(status.items, name);
  const { failures = 0, lastError = null } = world.local.records[item.key] ?? {};
  const doing = status.agents.find(({ key }) => key === item.key)?.doing;
  const stuck = status.gate.overdue ?? status.machine.diskFull;
  const question = questionBeyondReason(item);
  const text = lines(
    `${nameOf(item)}  ${oneLine(item.title)}`,
    question ? `${item.stage}:\n${question.replace(/^/gm, '│ ')}` : `${item.stage}: ${item.reason}`,
    doing && `Just now: ${doing}`,
    ...(item.evidence ? pieces(item.evidence).map(({ label, text }) => `  ${label}: ${text}`) : []),
    ...item.objections.map((text) => `Do not merge yet: ${text}`),
    ...item.refused.map((text) => `Refused: ${text}`),
    item.refused.length > 0 && 'That is tried again after `retry`, or when this work changes.',
    item.unanswered > 0 && `${count(item.unanswered, 'comment')} not answered yet.`,
    ...item.skipped.map(({ author, why }) => `A comment by ${oneLine(author)} was skipped: ${why}.`),
    failures > 0 && `${count(failures, 'attempt')} failed, the last with: ${lastError}`,
    item.costUsd > 0 && `It has cost ${dollars(item.costUsd)}.`,
    status.unreadable && `Nothing changes while a service cannot be read: ${status.unreadable}`,
    stuck && `No agent starts, because ${stuck}.`,
    !status.gate.pid && 'The gate is not running. `start` starts it.',
    item.prUrl ?? item.ticketUrl,
  );
  report(options, { ...item, failures, lastError }, text);
}

/** A probe reads only the tickets that it might take. Any other is fetched, for the same rules to judge. */
async function including(name: string, world: World, config: Config, store: Store): Promise<World> {
  const { tickets, pulls } = world.remote;
  const [label] = labelsIn(name);
  const isInSight = [...tickets, ...pulls.map(({ origin }) => origin)].some((one) => one.label === label);
  if (!label || isInSight || !config.credentials.linear) return world;
  const { linear } = await servicesFor(config, store);
  try {
    const ticket = linear && (await readTicket(linear, await findKey(linear, label)));
    return ticket ? { ...world, remote: { ...world.remote, tickets: [...tickets, ticket] } } : world;
  } catch (error) {
    if (error instanceof ServiceError && error.kind === 'refused') return world;
    throw error;
  }
}
