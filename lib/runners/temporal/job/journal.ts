// The journal of a job on another machine. It writes to that machine's store, and what the gate needs also to an outbox.
import { join } from 'node:path';
import { foldersOf } from '../../../config/layout.ts';
import { redactAll } from '../../../config/secrets.ts';
import type { Activity } from '../../../domain/activity.ts';
import type { Journal } from '../../../jobs/shared/journal.ts';
import { concernsOneMachine } from '../../../plan/push-blocks.ts';
import { addToOutbox } from '../../../store/remote-jobs.ts';
import type { Connections } from '../../connections.ts';
import { storeJournal } from '../../local/journal.ts';
import { type Dispatch, type Entry, JOURNAL_CALLS } from '../messages.ts';

/** In characters of JSON. Each can take three bytes, and must still fit in one payload. */
export const MAX_ENTRY_LENGTH = 350_000;
/** Temporal ends a workflow at 50 MB of history. The machine's own store has whatever is beyond these. */
const LIMITS = { activity: 4 * 2 ** 20, screenshot: 16 * 2 ** 20 };
const SCREENSHOT_PART_BYTES = 240_000;

export type Post = (entry: Entry) => void;

export function outboxOf({ store, config, redact }: Connections, { order }: Dispatch): Post {
  const sent = { activity: 0, screenshot: 0 };
  const add = (entry: Entry): void => addToOutbox(store, order.id, JSON.stringify(entry));
  return (given) => {
    const entry = given.type === 'screenshot' ? given : redactAll(given, redact);
    const length = JSON.stringify(entry).length;
    if (length > MAX_ENTRY_LENGTH) return;
    if (entry.type !== 'activity' && entry.type !== 'screenshot') return add(entry);
    const wasFull = sent[entry.type] > LIMITS[entry.type];
    sent[entry.type] += length;
    if (sent[entry.type] <= LIMITS[entry.type]) return add(entry);
    if (wasFull) return;
    const what = entry.type === 'activity' ? 'The rest of this feed is' : 'Further screenshots are';
    const text = `${what} only on ${order.place?.machine}. \`logs\` shows that there, with LO_STATE_DIR=${config.stateDir}`;
    add({ type: 'activity', activity: { type: 'warning', text } });
  };
}

export function remoteJournal(connections: Connections, { order, known }: Dispatch, post: Post): Journal {
  const local = storeJournal(connections, order);
  const said: { session?: string; model?: string } = {};
  let { savedResult } = known;
  const report = (activity: Activity): void => {
    local.report(activity);
    post({ type: 'activity', activity });
  };
  const calls = JOURNAL_CALLS.map((method) => [
    method,
    (...args: unknown[]) => post({ type: 'journal', method, args }),
  ]);
  const onGate = Object.fromEntries(calls) as Pick<Journal, (typeof JOURNAL_CALLS)[number]>;
  return {
    // Sessions, the checks' results, and the pauses of this machine's own Claude account stay here.
    ...local,
    ...onGate,
    report,
    keepScreenshot(png, caption) {
      const file = local.keepScreenshot(png, caption);
      for (let offset = 0; offset < png.length; offset += SCREENSHOT_PART_BYTES) {
        post({
          type: 'screenshot',
          file,
          offset,
          base64: png.toString('base64', offset, offset + SCREENSHOT_PART_BYTES),
        });
      }
      post({ type: 'activity', activity: { type: 'picture', file, caption } });
      return file;
    },
    recordWorktree(folder, branch) {
      local.recordWorktree(folder, branch);
      post({ type: 'worktree', dir: join(foldersOf(connections.config).worktrees, folder) });
    },
    recordTurn(costUsd, tokens, session) {
      local.recordTurn(costUsd, tokens, session);
      if (session && session.id !== said.session) post({ type: 'session', id: session.id });
      said.session = session?.id ?? said.session;
    },
    recordAnswer(model) {
      local.recordAnswer(model);
      if (model !== said.model) post({ type: 'model', model });
      said.model = model;
    },
    recordPushBlock(key, met) {
      local.recordPushBlock(key, met && concernsOneMachine(met) ? met : null);
      onGate.recordPushBlock(key, met && !concernsOneMachine(met) ? met : null);
    },
    spentTodayUsd: () => connections.readLocal().spentTodayUsd,
    deskSummary: () => known.deskSummary,
    corrections: () => known.corrections ?? [],
    ruleProposals: () => known.ruleProposals,
    savedResult: () => savedResult,
    saveResult(result) {
      savedResult = result;
      onGate.saveResult(result);
    },
    dropResult() {
      savedResult = undefined;
      onGate.dropResult();
    },
  };
}
