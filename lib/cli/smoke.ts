import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installSentinel } from '../bridge/sentinel.ts';
import type { Config } from '../config/config.ts';
import { layoutOf } from '../config/layout.ts';
import type { TicketComment } from '../domain/comment.ts';
import { UsageError } from '../domain/errors.ts';
import type { Policy, World } from '../domain/world.ts';
import { launch } from '../loop/launch.ts';
import { observe } from '../loop/observe.ts';
import { type GateServices, type Services, servicesOf } from '../loop/services.ts';
import { lines, print } from '../machine/terminal.ts';
import { DESK } from '../plan/actions.ts';
import { isOnTicket, oldestFirst } from '../plan/comments.ts';
import { hostOf } from '../plan/distribute.ts';
import { describeRefusal } from '../plan/pauses.ts';
import { plan } from '../plan/plan.ts';
import { failedServers, modelPause } from '../store/facts.ts';
import { findJob } from '../store/jobs.ts';
import { Store } from '../store/store.ts';
import { oneLine } from '../text/format.ts';
import { answerId } from '../trackers/linear/linear.ts';
import { trackerOf } from '../trackers/tracker.ts';
import { type Common, configure, report } from './command.ts';
import { servicesFor } from './identify.ts';
import { until } from './until.ts';

type Options = Common & { dryRun?: boolean; issue?: string; lookbackMin: string };

/** The desk's real job, in a state folder of its own, so that the gate's session and cursor are not touched. */
export async function smoke(options: Options): Promise<void> {
  const minutes = Number(options.lookbackMin);
  if (!(minutes > 0 && minutes < 1e6))
    throw new UsageError(`--lookback-min is "${options.lookbackMin}", but it must be a number of minutes`);
  const config = configure(options);
  if (!config.credentials.linear)
    throw new UsageError('LINEAR_API_KEY is not set, and `smoke` answers a Linear comment');
  const stateDir = realpathSync(mkdtempSync(join(tmpdir(), 'lo-smoke-')));
  const store = Store.open(stateDir);
  try {
    const LO_FEEDBACK_SINCE = Date.now() - minutes * 60_000;
    const apart = (one: Config): Config => ({
      ...one,
      stateDir,
      settings: { ...one.settings, LO_FEEDBACK_SINCE, LO_TEMPORAL_ADDRESS: undefined },
    });
    const own = { ...apart(config), repositories: config.repositories.map(apart) };
    await answerNewest(options, await servicesFor(own, store), config);
  } finally {
    store.close();
    rmSync(stateDir, { recursive: true, force: true });
  }
}

async function answerNewest(options: Options, gate: GateServices, real: Config): Promise<void> {
  const { worlds } = await observe(gate);
  const { unreadable } = hostOf(worlds);
  if (unreadable) throw new Error(unreadable);
  const newest = newestComment(worlds, options.issue);
  const nothing = { comment: null, answer: null, failedServers: [] };
  if (!newest) return report(options, nothing, whyNothing(options, real, worlds));
  const { comment } = newest;
  const services = servicesOf(gate, newest.policy);
  const shown = { ticket: comment.label, author: comment.author, body: comment.body, url: comment.url };
  const asked = `${oneLine(comment.author)} on ${comment.label}: ${oneLine(comment.body)}`;
  if (options.dryRun) return report(options, { ...nothing, comment: shown }, `It would answer ${asked}`);

  if (!options.json) print(`Answering ${asked}`);
  installSentinel(real.stateDir);
  cpSync(layoutOf(real.stateDir).skills, layoutOf(services.config.stateDir).skills, { recursive: true });
  const answer = await runDesk(services, comment);
  const failed = failedServers.read(services.store) ?? [];
  const trouble = failed.length > 0 && `The agent could not connect to these MCP servers: ${failed.join(', ')}`;
  const text = lines('', answer ?? 'The comment was deleted meanwhile.', '', trouble, comment.url);
  report(options, { comment: shown, answer, failedServers: failed }, text);
}

/** In a new store, every comment that waits for the desk is still to be marked as seen. */
function newestComment(
  worlds: World[],
  issue: string | undefined,
): { comment: TicketComment; policy: Policy } | undefined {
  const { chores, policies } = plan(...worlds);
  return chores
    .flatMap((chore) => {
      const isWaiting = chore.kind === 'see' && chore.key === DESK.key;
      return isWaiting && isOnTicket(chore.comment)
        ? { comment: chore.comment, policy: policies.get(chore) as Policy }
        : [];
    })
    .filter(({ comment }) => !issue || comment.label === issue.toUpperCase())
    .sort((a, b) => oldestFirst(a.comment, b.comment))
    .at(-1);
}

function whyNothing({ issue, lookbackMin }: Options, { settings }: Config, worlds: World[]): string {
  const skipped = worlds
    .flatMap(({ remote }) => remote.skipped)
    .map(({ author, why }) => `A comment by ${oneLine(author)} was skipped: ${why}.`);
  return lines(
    `No comment of the last ${lookbackMin} minutes${issue ? ` on ${issue}` : ''} needs an answer.`,
    ...new Set(skipped),
    settings.LO_ANSWER === 'off'
      ? 'LO_ANSWER is off.'
      : `Write one with ${settings.LO_TRIGGER} in it, on a ticket that no agent is working on, and try again.`,
  );
}

async function runDesk(services: Services, comment: TicketComment): Promise<string | null> {
  const { store, runner, trackers } = services;
  const id = await launch(services, { kind: 'desk', comment });
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(name, () => runner.stop(id, 'interrupted'));
  await until(() => !runner.isRunning(id), Infinity);
  const { outcome, error } = findJob(store, id) ?? {};
  // The pause is in a store that is about to go, so only its cause is worth saying.
  const pause = modelPause.read(store);
  if (outcome !== 'done')
    throw new Error(`The agent gave no answer: ${pause ? describeRefusal(pause) : (error ?? 'its worker died')}`);
  const ticket = await trackerOf(trackers, comment.key).read(comment.key);
  return ticket?.thread.find(({ id }) => id === answerId(comment.id))?.body ?? null;
}
