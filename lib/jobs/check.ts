import { describeCheck } from '../plan/evidence.ts';
import { shortSha } from '../text/format.ts';
import { prose } from '../text/markdown.ts';
import { type PullJob, readAssignment } from './shared/assignment.ts';
import type { JobContext } from './shared/context.ts';

/** Runs the checks on a commit that we did not push, such as a person's. No model takes part. */
export async function check(context: JobContext, job: PullJob): Promise<void> {
  const { worktree, tip: head } = await readAssignment(context, job);
  const proof = await context.prover.prove(worktree, head);
  const text = `**Checks on ${shortSha(head)}:** ${prose(describeCheck(proof.check).text)}.`;
  await context.github.postMarker(job.pr, { kind: 'check', job: context.id, head, details: { proof } }, text);
}
