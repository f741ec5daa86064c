import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { layoutOf } from '../config/layout.ts';
import { messageOf } from '../domain/errors.ts';
import type { View } from '../domain/view.ts';
import { editSections, postMarker, uploadAttachment } from '../github/writes.ts';
import { AppError } from '../screenshots/app.ts';
import type { Screenshot } from '../screenshots/capture.ts';
import { shortSha } from '../text/format.ts';
import { fenced, paragraphs, plain } from '../text/markdown.ts';
import { leavingNoTrace, show } from '../workspace/snapshot.ts';
import { type Assignment, type PullJob, readAssignment } from './assignment.ts';
import { HOME_VIEW, shoot } from './camera.ts';
import type { JobContext } from './context.ts';
import { paidOnce } from './paid-once.ts';
import { keepPicture } from './pictures.ts';
import { cloneOf, prepare } from './workplace.ts';

/** One view's pictures, by their files' names. A view that is new has no `before`. */
interface Pair {
  view: View;
  before: string | null;
  after: string;
}

type Take = { head: string } & ({ pairs: Pair[] } | { problem: string });

/** The orchestrator's own pictures of the base and the head. No model takes part. */
export async function screenshot(context: JobContext, job: PullJob): Promise<void> {
  const { github } = context;
  const assignment = await readAssignment(context, job);
  const { id, value } = await leavingNoTrace(assignment.worktree, assignment.pull.branch, () =>
    paidOnce(context, job, () => takePictures(context, assignment)),
  );
  const facts = { kind: 'screenshot', job: id, head: value.head } as const;
  if ('problem' in value) {
    const text = paragraphs(`**${shortSha(value.head)} could not be pictured.**`, fenced(value.problem));
    return postMarker(github, job.pr, { ...facts, failed: true }, text);
  }
  const tables: string[] = [];
  for (const pair of value.pairs) tables.push(await sideBySide(context, pair));
  await editSections(github, job.pr, () => ({ screenshots: paragraphs('## Screenshots', ...tables) }));
  await postMarker(github, job.pr, facts, `**Pictures of ${shortSha(value.head)}** are in the description.`);
}

async function takePictures(context: JobContext, { worktree, tip: head, history }: Assignment): Promise<Take> {
  const views = history.views.length > 0 ? history.views : [HOME_VIEW];
  const shootAt = async (commit: string): Promise<Screenshot[]> => {
    context.tell({ type: 'step', text: `Starting the app on ${shortSha(commit)}` });
    await show(worktree, commit);
    await prepare(context, worktree);
    return shoot(context, worktree.dir, views);
  };

  const after = await shootAt(head).catch((error) => (error instanceof AppError ? error : Promise.reject(error)));
  if (after instanceof AppError) return { head, problem: after.message };
  const problems = after.flatMap((shot, index) =>
    shot.ok ? [] : [[`${views[index]?.path}: ${shot.problem}`, ...shot.consoleErrors].join('\n')],
  );
  if (problems.length > 0) return { head, problem: problems.join('\n\n') };

  // The change may be the very thing that makes the app start, or the page exist.
  const before = await shootAt(await worktree.git.run(['merge-base', worktree.base, head])).catch(
    (error): Screenshot[] => {
      context.signal.throwIfAborted();
      context.tell({ type: 'warning', text: `The base could not be pictured: ${messageOf(error)}` });
      return [];
    },
  );
  const pairs = views.flatMap((view, index): Pair[] => {
    const [old, now] = [before[index], after[index]];
    const earlier = old?.ok ? keepPicture(context, old.png, `Before: ${view.caption}`) : null;
    return now?.ok ? [{ view, before: earlier, after: keepPicture(context, now.png, `After: ${view.caption}`) }] : [];
  });
  return { head, pairs };
}

async function sideBySide(context: JobContext, { view, before, after }: Pair): Promise<string> {
  const afterUrl = await upload(context, after);
  // A picture's name is its hash.
  const isSame = before === after;
  const left = before ? `![Before](${isSame ? afterUrl : await upload(context, before)})` : 'Not there on the base';
  return paragraphs(
    `**${plain(view.caption)}** (${plain(view.path)})${isSame ? '. Before and after are identical.' : ''}`,
    `| Before | After |\n|---|---|\n| ${left} | ![After](${afterUrl}) |`,
  );
}

async function upload(context: JobContext, file: string): Promise<string> {
  const png = readFileSync(join(layoutOf(context.config.stateDir).pictures, file));
  const attached = await uploadAttachment(context.github, file, png);
  if (attached) return attached;
  const commit = await cloneOf(context).publishPicture(file, png);
  return `${context.identity.repository.url}/blob/${commit}/${file}?raw=true`;
}
