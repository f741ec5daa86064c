// Holds a job's commits to the repository's conventions, and stops work that nothing could be pushed for.
import type { Work } from '../../domain/job.ts';
import type { BranchRules } from '../../domain/rules.ts';
import { conventionsOf, demandsOnMessages } from '../../plan/conventions.ts';
import { type Authorship, isAcceptable, ownMessage, strictly, withSignOff } from '../../plan/messages.ts';
import { pushBlockKey, whyNotThisEmail } from '../../plan/push-blocks.ts';
import { oneLine } from '../../text/format.ts';
import { paragraphs } from '../../text/markdown.ts';
import type { NewCommit } from '../../workspace/clone.ts';
import type { UnpushedCommit } from '../../workspace/rewrite.ts';
import { SigningError } from '../../workspace/signing.ts';
import type { Worktree } from '../../workspace/worktree.ts';
import { type JobContext, JobEnd } from './context.ts';
import { block } from './prompts.ts';

export type RepositoryAccess = Pick<JobContext, 'github' | 'workspace'>;

/** For a branch with these rules that is to be merged into `base`, as of the last fetch. */
export async function readAuthorship(
  { github, workspace: { clone } }: RepositoryAccess,
  { label, base, rules }: { label: string; base: string; rules: BranchRules },
): Promise<Authorship> {
  const [sample, baseRules] = await Promise.all([clone.sample(base), github.readRules(base)]);
  return { label, committer: clone.origin.committer, conventions: conventionsOf(sample, baseRules, rules) };
}

export function ownCommit(sentence: string, authorship: Authorship, trailer?: string): NewCommit {
  return { message: ownMessage(sentence, authorship, trailer), isSigned: authorship.conventions.signatures };
}

/** Why no commit of ours would do, whatever it holds. It tries a signature, if one is needed. */
export async function whyNoCommits(
  { workspace: { clone } }: RepositoryAccess,
  { conventions, committer }: Authorship,
): Promise<string | null> {
  const badEmail = whyNotThisEmail(committer.email, conventions);
  if (badEmail || !conventions.signatures) return badEmail;
  return clone.trySigning();
}

/** Ends the job at no cost to its ticket. `plan` holds the work back for a while, and then has a job look again. */
export function pushBlocked({ journal }: JobContext, work: Work, reason: string, needsPerson = true): JobEnd {
  const text = `nothing can be pushed: ${reason}`;
  journal.recordPushBlock(pushBlockKey(work), { reason: text, needsPerson });
  return new JobEnd('stopped', text);
}

/** Signs the unpushed commits, signs them off and rewords merges, as far as the repository asks. Returns the new ids. */
export async function finishCommits(
  context: JobContext,
  { job, worktree }: { job: Work; worktree: Worktree },
  authorship: Authorship,
): Promise<Map<string, string>> {
  const { conventions } = authorship;
  function messageFor({ message, parents }: UnpushedCommit): string {
    const signedOff = withSignOff(message, authorship);
    const isKept = parents.length < 2 || isAcceptable(signedOff, strictly(conventions));
    return isKept ? signedOff : ownMessage(mergeSentence(message), authorship);
  }
  try {
    return await worktree.rewrite(messageFor, conventions.signatures);
  } catch (error) {
    throw error instanceof SigningError ? pushBlocked(context, job, error.message) : error;
  }
}

function mergeSentence(message: string): string {
  return /^Merge .{1,50}$/m.exec(message)?.[0] ?? 'Merge the latest changes';
}

/** Once pushed, a message could be mended only by force. So it is judged here, even where GitHub would let it through. */
export async function whyBadMessages(worktree: Worktree, { conventions }: Authorship): Promise<string | null> {
  const bad = (await worktree.unpushed()).filter(({ message }) => !isAcceptable(message, conventions));
  if (bad.length === 0) return null;
  return paragraphs(
    demandsOnMessages(conventions)
      .map((demand) => `- A commit message ${demand}`)
      .join('\n'),
    `These do not:\n${bad.map(({ message }) => `- ${oneLine(message, 100)}`).join('\n')}`,
  );
}

export function conventionsBlock({ conventions }: Authorship): string | null {
  const demands = demandsOnMessages(conventions).map((demand) => `The title and each commit message ${demand}.`);
  const examples = conventions.examples.map((subject) => `- ${subject}`);
  return block(
    'conventions',
    paragraphs(demands.join('\n'), examples.length > 0 && `The latest commits on the base:\n${examples.join('\n')}`),
  );
}
