import type { UnansweredComment } from '../domain/comment.ts';
import { ServiceError } from '../domain/errors.ts';
import type { Marker, PostedMarker, Pull } from '../domain/pull.ts';
import { head, oneLine } from '../text/format.ts';
import { type Section, withSection } from './body.ts';
import { graphql, isNotFound } from './client.ts';
import { type GitHub, restRepo } from './github.ts';
import { renderMarker } from './markers.ts';
import { type HeadNode, headOf, REDO_LABEL, readThread, type Thread } from './thread.ts';

/** GitHub refuses 65,536 characters, and the marker needs room too. */
const COMMENT_LIMIT = 50_000;

export async function ownThread(github: GitHub, number: number): Promise<Thread> {
  const thread = await readThread(github, number);
  if (!thread) throw new ServiceError('GitHub', 'refused', `#${number} is no longer ours: its 🌙 line is gone`);
  return thread;
}

/** A write whose response was lost may have worked, so look for its effect both before it and after a failure. */
async function once<T>(find: () => Promise<T | undefined>, write: () => Promise<T>): Promise<T> {
  const found = await find();
  if (found !== undefined) return found;
  try {
    return await write();
  } catch (error) {
    const effect = await find();
    if (effect === undefined) throw error;
    return effect;
  }
}

/** The number of every pull request that a branch has had, and whether it is open. */
export async function pullsOfBranch(github: GitHub, branch: string): Promise<{ number: number; isOpen: boolean }[]> {
  const filter = { head: `${github.repository.owner}:${branch}`, state: 'all' } as const;
  const { data } = await github.octokit.rest.pulls.list({ ...restRepo(github), ...filter });
  return data.map(({ number, state }) => ({ number, isOpen: state === 'open' }));
}

export function openDraft(github: GitHub, draft: { branch: string; title: string; body: string }): Promise<number> {
  const title = oneLine(github.redact(draft.title), 250);
  const fields = {
    title,
    body: github.redact(draft.body),
    head: draft.branch,
    base: github.repository.base,
    draft: true,
  };
  return once(
    async () => (await pullsOfBranch(github, draft.branch)).find(({ isOpen }) => isOpen)?.number,
    async () => (await github.octokit.rest.pulls.create({ ...restRepo(github), ...fields })).data.number,
  );
}

function isSameMark(mark: PostedMarker, facts: Marker): boolean {
  if (facts.kind === 'answer') return facts.acks?.every((id) => mark.acks?.includes(id)) ?? false;
  return mark.kind === facts.kind && mark.job === facts.job;
}

/** Posts a marked comment, unless the same one is there. The answer to a line comment goes in its thread. */
export async function postMarker(
  github: GitHub,
  number: number,
  facts: Marker,
  text: string,
  answered?: UnansweredComment,
): Promise<void> {
  let pull: Pull;
  await once(
    async () => {
      ({ pull } = await ownThread(github, number));
      return pull.markers.some((mark) => isSameMark(mark, facts)) ? true : undefined;
    },
    async () => {
      const seq = pull.markers.reduce((latest, mark) => Math.max(latest, mark.seq ?? 0), 0) + 1;
      const body = `${renderMarker({ ...facts, seq }, github.tag)}\n${head(github.redact(text), COMMENT_LIMIT)}`;
      if (answered?.place === 'line') await replyOnLine(github, number, answered, body);
      else await comment(github, number, body);
      return true;
    },
  );
}

async function comment(github: GitHub, number: number, body: string): Promise<void> {
  await github.octokit.rest.issues.createComment({ ...restRepo(github), issue_number: number, body });
}

/** GitHub refuses a reply in a thread while the token's owner is writing a review of their own. */
async function replyOnLine(
  github: GitHub,
  number: number,
  { thread, url }: UnansweredComment,
  body: string,
): Promise<void> {
  const target = { ...restRepo(github), pull_number: number, comment_id: Number(thread) };
  try {
    await github.octokit.rest.pulls.createReplyForReviewComment({ ...target, body });
  } catch (error) {
    if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
    await comment(github, number, `${body}\n\n_In answer to [this line comment](${url})._`);
  }
}

/** Reads the body at the last moment, so that what a person has just added survives. */
export async function editSections(
  github: GitHub,
  number: number,
  sectionsFor: (body: string) => Partial<Record<Section, string>>,
): Promise<void> {
  const target = { ...restRepo(github), pull_number: number };
  const before = (await github.octokit.rest.pulls.get(target)).data.body ?? '';
  const sections = Object.entries(sectionsFor(before)) as [Section, string][];
  const body = sections.reduce((text, [name, content]) => withSection(text, name, github.redact(content)), before);
  if (body !== before) await github.octokit.rest.pulls.update({ ...target, body });
}

export async function setDraft(github: GitHub, pull: Pull, isDraft: boolean): Promise<{ head: string }> {
  const [name, field] = isDraft
    ? ['Redraft', 'convertPullRequestToDraft']
    : ['Promote', 'markPullRequestReadyForReview'];
  const { data } = await graphql<{ flip: { pullRequest: HeadNode } }>(
    github.octokit,
    `mutation ${name}($id: ID!) { flip: ${field}(input: { pullRequestId: $id }) {
      pullRequest { headRefOid headRef { target { oid } } }
    } }`,
    { id: pull.nodeId },
  );
  return { head: headOf(data.flip.pullRequest) };
}

export async function reactOnPull(github: GitHub, note: UnansweredComment): Promise<void> {
  const mutation =
    'mutation React($id: ID!) { addReaction(input: { subjectId: $id, content: EYES }) { clientMutationId } }';
  await graphql(github.octokit, mutation, { id: note.target });
}

export async function removeRedoLabel(github: GitHub, number: number): Promise<void> {
  try {
    await github.octokit.rest.issues.removeLabel({ ...restRepo(github), issue_number: number, name: REDO_LABEL });
  } catch (error) {
    if (!isNotFound(error)) throw error;
  }
}

/** The picture's address, or null where this route is refused: GitHub Enterprise Server, and app tokens. */
export async function uploadAttachment(github: GitHub, name: string, png: Buffer): Promise<string | null> {
  const { origin } = new URL(github.apiUrl);
  try {
    const { data } = await github.octokit.request({
      method: 'POST',
      baseUrl: origin.replace('//api.', '//uploads.'),
      url: '/user-attachments/assets{?name,content_type,repository_id}',
      headers: { 'content-type': 'application/octet-stream' },
      name,
      content_type: 'image/png',
      repository_id: github.repository.id,
      data: png,
    });
    return typeof data.url === 'string' ? data.url : null;
  } catch (error) {
    if (error instanceof ServiceError && error.kind !== 'temporary') return null;
    throw error;
  }
}
