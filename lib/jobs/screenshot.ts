import { redactAll } from '../config/secrets.ts';
import { messageOf, PushRefused } from '../domain/errors.ts';
import type { PublishedScreenshot } from '../domain/marker.ts';
import type { View } from '../domain/view.ts';
import { SECTIONS } from '../github/body.ts';
import { viewsToTake } from '../plan/views.ts';
import { maskCredentials } from '../proof/credentials.ts';
import { AppError } from '../screenshots/app.ts';
import type { Screenshot } from '../screenshots/capture.ts';
import { head, shortSha } from '../text/format.ts';
import { fenced, paragraphs } from '../text/markdown.ts';
import { SCREENSHOTS_BRANCH } from '../workspace/clone.ts';
import { type Assignment, type PullJob, prepareWorktree, readAssignment } from './shared/assignment.ts';
import { type JobContext, produceOnce } from './shared/context.ts';
import { ownCommit } from './shared/conventions.ts';
import { planBranch } from './shared/new-branch.ts';
import { parkRefused } from './shared/refused-push.ts';
import { responses, sideBySide } from './shared/view-sections.ts';
import { visibleChangeInFiles } from './shared/visible-change.ts';

/** An error page says what is wrong at its start. */
const PROBLEM_LIMIT = 2_000;

/** One view's screenshots by their files' names, or its responses as text. A view that is new has no `before`. */
interface Pair {
  view: View;
  before: string | null;
  after: string;
}

type Attempt = { head: string } & ({ pairs: Pair[] } | { problem: string });

/** The orchestrator's own screenshots of the base and the head. No model takes part. */
export async function screenshot(context: JobContext, job: PullJob): Promise<void> {
  const { github } = context;
  const assignment = await readAssignment(context, job);
  const { id, value } = await assignment.worktree.temporarily(assignment.pull.branch, () =>
    produceOnce(context, job, async () =>
      maskCredentials(redactAll(await takeBeforeAndAfter(context, assignment), context.redact)),
    ),
  );
  const marker = { kind: 'screenshot', job: id, head: value.head } as const;
  if ('problem' in value) {
    const text = paragraphs(`**The screenshot of ${shortSha(value.head)} failed.**`, fenced(value.problem));
    return github.postMarker(job.pr, { ...marker, failed: true }, text);
  }
  try {
    const screenshots = await publish(context, job, value.pairs);
    const text = `**${titleOf(value.pairs)} of ${shortSha(value.head)}** are in the description.`;
    await github.postMarker(job.pr, { ...marker, details: { screenshots } }, text);
  } catch (error) {
    if (!(error instanceof PushRefused)) throw error;
    await parkRefused(context, job.pr, id, error.reason);
  }
}

function titleOf(pairs: Pair[]): string {
  return pairs.some(({ view }) => !view.request) ? 'Screenshots' : 'Responses';
}

async function publish(context: JobContext, job: PullJob, pairs: Pair[]): Promise<PublishedScreenshot[]> {
  const tables: string[] = [];
  const screenshots: PublishedScreenshot[] = [];
  for (const { view, ...files } of pairs) {
    if (view.request) {
      tables.push(responses(view, files.before, files.after, SECTIONS.screenshots / pairs.length));
      continue;
    }
    const after = {
      caption: `After: ${view.caption}`,
      file: files.after,
      url: await upload(context, job, files.after),
    };
    // A file's name is its hash, so identical screenshots are uploaded once.
    const url = files.before && (files.before === files.after ? after.url : await upload(context, job, files.before));
    const before = url ? { caption: `Before: ${view.caption}`, file: files.before, url } : null;
    tables.push(sideBySide(view, before, after));
    screenshots.push(...(before ? [before] : []), after);
  }
  await context.github.editSections(job.pr, () => ({ screenshots: paragraphs(`## ${titleOf(pairs)}`, ...tables) }));
  return screenshots;
}

async function takeBeforeAndAfter(context: JobContext, assignment: Assignment): Promise<Attempt> {
  const { journal } = context;
  const { worktree, tip: head, history } = assignment;
  const views = viewsToTake(history, (await visibleChangeInFiles(context, assignment)).visible);
  const takeAt = async (commit: string): Promise<Screenshot[]> => {
    journal.report({ type: 'step', text: `Starting the app on ${shortSha(commit)}` });
    await worktree.checkOut(commit);
    await prepareWorktree(context, worktree);
    return context.takeScreenshots(worktree.dir, views);
  };

  const after = await takeAt(head).catch((error) => (error instanceof AppError ? error : Promise.reject(error)));
  if (after instanceof AppError) return { head, problem: after.message };
  const problems = views.flatMap((view, index) => problemOf(view, after[index]) ?? []);
  if (problems.length > 0) return { head, problem: problems.join('\n\n') };

  // The base may fail, because the change can be what makes the app start or the page exist.
  const before = await takeAt(await worktree.mergeBase(head)).catch((error): Screenshot[] => {
    context.signal.throwIfAborted();
    journal.report({ type: 'warning', text: `The screenshot of the base failed: ${messageOf(error)}` });
    return [];
  });
  const keep = (taken: Screenshot | undefined, caption: string): string | null => {
    if (!taken?.ok) return null;
    return 'response' in taken ? taken.response.text : journal.keepScreenshot(taken.png, caption);
  };
  const pairs = views.flatMap((view, index): Pair[] => {
    const [old, now] = [keep(before[index], `Before: ${view.caption}`), keep(after[index], `After: ${view.caption}`)];
    return now ? [{ view, before: old, after: now }] : [];
  });
  return { head, pairs };
}

/** What keeps a view of the head from being evidence. */
function problemOf({ path, request }: View, taken: Screenshot | undefined): string | null {
  if (!taken?.ok) return [`${path}: ${taken?.problem}`, ...(taken?.consoleErrors ?? [])].join('\n');
  if (!('response' in taken) || taken.response.status === request?.status) return null;
  const answered = head(taken.response.text, PROBLEM_LIMIT);
  return `${request?.method} ${path}: the view expects the status ${request?.status}, but the app answered ${answered}`;
}

async function upload(context: JobContext, { label }: PullJob, file: string): Promise<string> {
  const { github, workspace, journal } = context;
  const png = journal.readScreenshot(file);
  const attached = await github.uploadAttachment(file, png);
  if (attached) return attached;
  const { name, authorship } = await planBranch(context, SCREENSHOTS_BRANCH, label, 'screenshots');
  const commit = await workspace.clone.publishScreenshot(file, png, name, ownCommit('Add a screenshot', authorship));
  return `${github.repository.url}/blob/${commit}/${file}?raw=true`;
}
