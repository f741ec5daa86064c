import { readFileSync } from 'node:fs';
import { redactAll } from '../../config/secrets.ts';
import type { Activity } from '../../domain/activity.ts';
import type { Order } from '../../domain/job.ts';
import type { Policy } from '../../domain/world.ts';
import type { Journal } from '../../jobs/shared/journal.ts';
import { subjectOf } from '../../plan/actions.ts';
import { pauseAfterAnswer, pauseAfterRefusal } from '../../plan/pauses.ts';
import { withPushBlock } from '../../plan/push-blocks.ts';
import { recordActivity } from '../../store/activity.ts';
import { checkResult, saveCheckResult } from '../../store/checks.ts';
import { recentCorrections, recordCorrection, ruleProposals } from '../../store/corrections.ts';
import { fact, failedServers, modelPause, pushBlocks, quota, repositoryFact } from '../../store/facts.ts';
import { recordFiled } from '../../store/filed.ts';
import { setModel } from '../../store/job-costs.ts';
import { addSpend, spentToday, takeInbox } from '../../store/jobs.ts';
import { releaseLock, takeLock } from '../../store/locks.ts';
import { prune } from '../../store/prune.ts';
import { dropResult, savedResult, saveResult, updateRecord } from '../../store/records.ts';
import { saveScreenshot, screenshotPath } from '../../store/screenshots.ts';
import { latestTrial } from '../../store/trials.ts';
import { setSession, useWorktree, worktreeRows } from '../../store/worktrees.ts';
import type { Connections } from '../connections.ts';

/** One job may report enough to fill the store by itself. */
const EVENTS_PER_PRUNE = 1_000;
/** Held by the worker that claims a ticket before Claude is known to answer. */
const FIRST_CLAIM_LOCK = 'scout';

const lastAnswer = fact<number>('last-answer');
export const deskSummary = repositoryFact<string>('desk-summary');

/** The journal that writes straight to this machine's store. */
export function storeJournal(
  {
    store,
    config,
    policy,
    redact,
  }: Pick<Connections, 'store' | 'config' | 'redact'> & { policy: Pick<Policy, 'pollMs'> },
  { id, job }: Order,
): Journal {
  const { key } = subjectOf(job);
  const startedAt = Date.now();
  let events = 0;

  function report(activity: Activity): void {
    recordActivity(store, id, redactAll(activity, redact));
    if (++events % EVENTS_PER_PRUNE === 0) prune(store);
  }

  return {
    report,
    keepScreenshot(png, caption) {
      const file = saveScreenshot(config.stateDir, png);
      report({ type: 'picture', file, caption });
      return file;
    },
    readScreenshot: (file) => readFileSync(screenshotPath(config.stateDir, file)),
    recordFiled: (ticket) => recordFiled(store, ticket),
    takeInbox: () => takeInbox(store, id),

    recordWorktree: (folder, branch) => useWorktree(store, folder, key, branch),
    session(folder) {
      const row = worktreeRows(store).find((one) => one.folder === folder);
      return row?.session ? { folder, id: row.session, costUsd: row.sessionCost } : null;
    },
    recordTurn: (costUsd, tokens, session) =>
      store.transaction(() => {
        addSpend(store, id, key, costUsd, tokens);
        if (session) setSession(store, session.folder, session.id, session.costUsd);
      }),
    spentTodayUsd: () => spentToday(store),
    endSession: (folder) => setSession(store, folder, null),
    deskSummary: () => deskSummary.read(store),
    saveDeskSummary: (summary) => deskSummary.write(store, summary),

    recordCorrection: (correction) => recordCorrection(store, redactAll(correction, redact)),
    corrections: () => recentCorrections(store),
    ruleProposals: () => ruleProposals.read(store),
    saveRuleProposals: (proposals) => ruleProposals.write(store, proposals),

    checkResult: (treeKey) => checkResult(store, treeKey),
    saveCheckResult: (treeKey, result) => saveCheckResult(store, treeKey, redactAll(result, redact)),
    saveTrial: (trial) => latestTrial.write(store, trial),

    savedResult: () => savedResult(store, key),
    saveResult: (result) => saveResult(store, result),
    dropResult: () => dropResult(store, key),
    recordObstacle: (obstacle) => updateRecord(store, key, () => ({ obstacle: redactAll(obstacle, redact) })),
    recordPushBlock: (name, met) =>
      store.transaction(() =>
        pushBlocks.write(store, withPushBlock(pushBlocks.read(store) ?? {}, name, met, policy, Date.now())),
      ),

    recordFailedServers: (names) => failedServers.write(store, names),
    recordQuota: (used) => quota.write(store, used),
    recordAnswer: (model) =>
      store.transaction(() => {
        lastAnswer.write(store, Date.now());
        setModel(store, id, model);
        releaseLock(store, FIRST_CLAIM_LOCK);
        modelPause.write(store, pauseAfterAnswer(modelPause.read(store), model, config.settings, Date.now()));
      }),
    recordRefusal: (refusal) =>
      store.transaction(() => {
        const pause = pauseAfterRefusal(modelPause.read(store), refusal, policy, Date.now());
        modelPause.write(store, pause);
        return pause;
      }),
    mayClaim: () => (lastAnswer.read(store) ?? 0) >= startedAt || takeLock(store, FIRST_CLAIM_LOCK) === undefined,
  };
}
