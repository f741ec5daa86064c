// Puts what a job on another machine has reported into the gate's store, once.
import type { Config } from '../../../config/config.ts';
import { redactor } from '../../../config/secrets.ts';
import { isWorkJob, subjectOf } from '../../../plan/actions.ts';
import { setHome, setHomeSession } from '../../../store/homes.ts';
import { setModel } from '../../../store/job-costs.ts';
import { addSpend, findJob, type JobRow } from '../../../store/jobs.ts';
import { remoteJob, updateRemoteJob } from '../../../store/remote-jobs.ts';
import { saveScreenshotPart } from '../../../store/screenshots.ts';
import type { Store } from '../../../store/store.ts';
import { TaskTracker } from '../../../trackers/tasks/tracker.ts';
import { storeJournal } from '../../local/journal.ts';
import { type Entry, JOURNAL_CALLS, type Report, TASK_CALLS } from '../messages.ts';

type Method = (...args: unknown[]) => unknown;

export async function applyReport(
  config: Config,
  anyStore: Store,
  id: string,
  { entries, spend }: Report,
): Promise<void> {
  // The tasks' methods are asynchronous in name only, so their writes are part of the transaction.
  const results = anyStore.transaction(() => {
    const row = findJob(anyStore, id);
    if (!row || row.endedAt !== null) return [];
    const store = anyStore.of(row);
    const { applied = 0 } = remoteJob(store, id) ?? {};
    const fresh = entries.filter((one) => one.id > applied);
    const apply = applierOf(config, store, row);
    const pending = fresh.map(({ entry }) => apply(entry));
    updateRemoteJob(store, id, { applied: fresh.at(-1)?.id ?? applied });
    const more = (name: keyof Report['spend']): number => Math.max(0, spend[name] - row[name]);
    addSpend(store, id, subjectOf(row.job).key, more('costUsd'), {
      input: more('inputTokens'),
      output: more('outputTokens'),
    });
    return pending;
  });
  await Promise.all(results);
}

function applierOf(config: Config, store: Store, row: JobRow): (entry: Entry) => unknown {
  const { id, job, machine } = row;
  const { key } = subjectOf(job);
  const policy = { pollMs: config.settings.LO_POLL_SECONDS * 1000 };
  const journal = storeJournal({ store, config, policy, redact: redactor(config.secrets) }, row);
  const tasks = new TaskTracker(store);
  // Screenshots may be taken on another machine than the one with the session, which then stays the ticket's home.
  const movesHome = !(isWorkJob(job) && job.kind === 'screenshot');
  return (entry) => {
    switch (entry.type) {
      case 'activity':
        return journal.report(entry.activity);
      case 'screenshot':
        return saveScreenshotPart(store.stateDir, entry.file, entry.offset, Buffer.from(entry.base64, 'base64'));
      case 'worktree':
        return movesHome && setHome(store, key, machine ?? '', entry.dir);
      case 'session':
        return setHomeSession(store, key, entry.id);
      case 'model':
        return setModel(store, id, entry.model);
      case 'journal':
        return JOURNAL_CALLS.includes(entry.method) && (journal[entry.method] as Method)(...entry.args);
      case 'task':
        return TASK_CALLS.includes(entry.method) && (tasks[entry.method] as Method)(...entry.args);
    }
  };
}
