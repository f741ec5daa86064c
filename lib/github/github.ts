import { redactAll } from '../config/secrets.ts';
import type { Comment, Reaction, UnansweredComment } from '../domain/comment.ts';
import { ServiceError } from '../domain/errors.ts';
import type { Marker, PostedMarker } from '../domain/marker.ts';
import type { Check, Pull, ReviewRequests, ReviewThread } from '../domain/pull.ts';
import type { BranchRules } from '../domain/rules.ts';
import type { Commit } from '../domain/stats.ts';
import type { Remote } from '../domain/world.ts';
import type { DownloadedImage } from '../machine/images.ts';
import type { Retention } from '../plan/comments.ts';
import { TITLE_LIMIT } from '../plan/messages.ts';
import { head, oneLine } from '../text/format.ts';
import { readBases } from './bases.ts';
import { type Section, withSection } from './body.ts';
import { readBranchRules, whyUnverified } from './branch-rules.ts';
import { deleteBranch, restoreBranch } from './branches.ts';
import { graphql, isNotFound } from './client.ts';
import { readCommits } from './commits.ts';
import { type Connection, type Repository, restRepo } from './connection.ts';
import { downloadImages } from './images.ts';
import { readFailureLogs } from './job-logs.ts';
import { isSameMarker, renderMarker } from './markers.ts';
import { readPullsOfOtherLogins } from './other-logins.ts';
import { type GitHubReading, listClosed, probeGitHub } from './probe.ts';
import { type RerunAnswer, rerunOnce } from './reruns.ts';
import { resolveThread } from './review-threads.ts';
import { loginOf, readReviewRequests, requestReview } from './reviewers.ts';
import { type HeadNode, headOf, REDO_LABEL, readThread, type Thread } from './thread.ts';
import { isOurTitle, withTitleNote } from './title.ts';

/** GitHub refuses 65,536 characters. This counts the marker too, and leaves room for a footer. */
const COMMENT_LIMIT = 60_000;

const REACTIONS: Record<Reaction, string> = { seen: 'EYES', acknowledged: 'THUMBS_UP' };

type ReplyTarget = Pick<UnansweredComment, 'place' | 'thread' | 'url'>;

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

/** All that the gate and the jobs read from and write to one repository. Every write is safe to repeat. */
export class GitHub {
  readonly repository: Repository;
  readonly #connection: Connection;
  readonly #rest: Connection['octokit']['rest'];
  readonly #repo: { owner: string; repo: string };

  constructor(connection: Connection) {
    this.repository = connection.repository;
    this.#connection = connection;
    this.#rest = connection.octokit.rest;
    this.#repo = restRepo(connection);
  }

  probe(retention: Retention, last?: GitHubReading): Promise<GitHubReading> {
    return probeGitHub(this.#connection, retention, last);
  }

  /** One of our pull requests, as it stands now. */
  async read(number: number): Promise<Thread> {
    const thread = await this.readIfOurs(number);
    if (!thread)
      throw new ServiceError(
        'GitHub',
        'refused',
        `#${number} is no longer managed by the orchestrator: its 🌙 line was removed`,
      );
    return thread;
  }

  readIfOurs(number: number): Promise<Thread | null> {
    return readThread(this.#connection, number);
  }

  readCommits(number: number): Promise<Commit[]> {
    return readCommits(this.#connection, number);
  }

  listClosed(since: number): Promise<{ number: number; updatedAt: number }[]> {
    return listClosed(this.#connection, since);
  }

  readBases(branches: string[]): Promise<Remote['bases']> {
    return readBases(this.#connection, branches);
  }

  readFailureLogs(failed: Check[]): Promise<{ name: string; log: string }[]> {
    return readFailureLogs(this.#connection, failed);
  }

  /** `comments` are those of `read`, which leaves out everyone who may not steer. */
  downloadImages(number: number, comments: Comment[], dir: string): Promise<DownloadedImage[]> {
    return downloadImages(this.#connection, number, comments, dir);
  }

  rerunOnce(runIds: number[]): Promise<RerunAnswer> {
    return rerunOnce(this.#connection, runIds);
  }

  /** GitHub lists 3,000 at most. */
  async changedFiles(number: number): Promise<string[]> {
    const target = { ...this.#repo, pull_number: number, per_page: 100 };
    return this.#connection.octokit.paginate(this.#rest.pulls.listFiles, target, ({ data }) =>
      data.map(({ filename }) => filename),
    );
  }

  readRules(branch: string): Promise<BranchRules> {
    return readBranchRules(this.#connection, branch);
  }

  whyUnverified(commit: string): Promise<string | null> {
    return whyUnverified(this.#connection, commit);
  }

  /** What became of a pull request, whoever opened it. `commit` is what its merge put on the base. */
  async readOutcome(number: number): Promise<Pick<Pull, 'state' | 'base'> & { commit: string | null }> {
    const { data } = await this.#rest.pulls.get({ ...this.#repo, pull_number: number });
    const base = data.base.ref;
    // Before the merge, that field names a trial merge.
    return data.merged_at
      ? { state: 'merged', base, commit: data.merge_commit_sha }
      : { state: data.state, base, commit: null };
  }

  /** The number of every pull request that a branch has had, and whether it is open. */
  async pullsOfBranch(branch: string): Promise<{ number: number; isOpen: boolean }[]> {
    const { data } = await this.#rest.pulls.list({
      ...this.#repo,
      head: `${this.#repo.owner}:${branch}`,
      state: 'all',
    });
    return data.map(({ number, state }) => ({ number, isOpen: state === 'open' }));
  }

  readPullsOfOtherLogins(): Promise<{ number: number; login: string }[]> {
    return readPullsOfOtherLogins(this.#connection);
  }

  /** Returns its number. */
  openDraft({ branch, base, title, body }: Record<'branch' | 'base' | 'title' | 'body', string>): Promise<number> {
    const { redact } = this.#connection;
    const fields = { ...this.#titled(title, redact(body)), head: branch, base };
    return once(
      async () => (await this.pullsOfBranch(branch)).find(({ isOpen }) => isOpen)?.number,
      async () => (await this.#rest.pulls.create({ ...this.#repo, ...fields, draft: true })).data.number,
    );
  }

  /** Does nothing if a person has edited the title. `unnoted` is as for `isOurTitle`. */
  async retitle(number: number, title: string, unnoted: string | null): Promise<void> {
    const target = { ...this.#repo, pull_number: number };
    const { data } = await this.#rest.pulls.get(target);
    const before = { title: data.title, body: data.body ?? '' };
    const after = this.#titled(title, before.body);
    if (after.title !== before.title && isOurTitle(before, unnoted))
      await this.#rest.pulls.update({ ...target, ...after });
  }

  /** The title and its note go in one request, so that no crash can part them. */
  #titled(text: string, body: string): { title: string; body: string } {
    const title = oneLine(this.#connection.redact(text), TITLE_LIMIT);
    return { title, body: withTitleNote(body, title) };
  }

  /** Posts a marked comment, unless the same one is there. The answer to a line comment goes in its thread. */
  async postMarker(number: number, marker: Marker, text: string, answered?: ReplyTarget): Promise<void> {
    const { redact, tag } = this.#connection;
    let posted: PostedMarker[] = [];
    await once(
      async () => {
        posted = (await this.read(number)).pull.markers;
        return posted.some((one) => isSameMarker(one, marker)) ? true : undefined;
      },
      async () => {
        const seq = posted.reduce((latest, one) => Math.max(latest, one.seq ?? 0), 0) + 1;
        const hidden = renderMarker({ ...redactAll(marker, redact), seq }, tag);
        const body = `${hidden}\n${head(redact(text), COMMENT_LIMIT - hidden.length)}`;
        if (answered?.place === 'line') await this.#replyOnLine(number, answered, body);
        else await this.#comment(number, body);
        return true;
      },
    );
  }

  async #comment(number: number, body: string): Promise<void> {
    await this.#rest.issues.createComment({ ...this.#repo, issue_number: number, body });
  }

  /** GitHub refuses a reply in a thread while the token's owner is writing a review of their own. */
  async #replyOnLine(number: number, { thread, url }: ReplyTarget, body: string): Promise<void> {
    const target = { ...this.#repo, pull_number: number, comment_id: Number(thread) };
    try {
      await this.#rest.pulls.createReplyForReviewComment({ ...target, body });
    } catch (error) {
      if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
      await this.#comment(number, `${body}\n\n_In answer to [this line comment](${url})._`);
    }
  }

  /** Reads the body at the last moment, so that what a person has just added survives. */
  async editSections(number: number, sectionsFor: (body: string) => Partial<Record<Section, string>>): Promise<void> {
    const { redact } = this.#connection;
    const target = { ...this.#repo, pull_number: number };
    const before = (await this.#rest.pulls.get(target)).data.body ?? '';
    const sections = Object.entries(sectionsFor(before)) as [Section, string][];
    const body = sections.reduce((text, [name, content]) => withSection(text, name, redact(content)), before);
    if (body !== before) await this.#rest.pulls.update({ ...target, body });
  }

  /** Returns the commit that the pull request was at when the change took effect. */
  async setDraft(pull: Pull, isDraft: boolean): Promise<{ head: string }> {
    const [name, field] = isDraft
      ? ['Redraft', 'convertPullRequestToDraft']
      : ['Promote', 'markPullRequestReadyForReview'];
    const { data } = await graphql<{ toggle: { pullRequest: HeadNode } }>(
      this.#connection.octokit,
      `mutation ${name}($id: ID!) { toggle: ${field}(input: { pullRequestId: $id }) {
        pullRequest { headRefOid headRef { target { oid } } }
      } }`,
      { id: pull.nodeId },
    );
    return { head: headOf(data.toggle.pullRequest) };
  }

  async react({ target }: UnansweredComment, reaction: Reaction = 'seen'): Promise<void> {
    const mutation = `mutation React($id: ID!, $content: ReactionContent!) {
      addReaction(input: { subjectId: $id, content: $content }) { clientMutationId }
    }`;
    await graphql(this.#connection.octokit, mutation, { id: target, content: REACTIONS[reaction] });
  }

  async close(number: number): Promise<void> {
    await this.#rest.pulls.update({ ...this.#repo, pull_number: number, state: 'closed' });
  }

  async reopen(number: number): Promise<void> {
    await this.#rest.pulls.update({ ...this.#repo, pull_number: number, state: 'open' });
  }

  async retarget(number: number, base: string): Promise<void> {
    await this.#rest.pulls.update({ ...this.#repo, pull_number: number, base });
  }

  restoreBranch(branch: string, commit: string): Promise<boolean> {
    return restoreBranch(this.#connection, branch, commit);
  }

  deleteBranch(branch: string): Promise<void> {
    return deleteBranch(this.#connection, branch);
  }

  readReviewRequests(number: number): Promise<ReviewRequests> {
    return readReviewRequests(this.#connection, number);
  }

  /** Repeating it may notify the reviewer again, so `readReviewRequests` comes first. */
  requestReview(number: number, reviewer: string): Promise<void> {
    return requestReview(this.#connection, number, reviewer);
  }

  loginOf(accountId: number): Promise<string | null> {
    return loginOf(this.#connection, accountId);
  }

  resolveThread(number: number, thread: ReviewThread): Promise<void> {
    return resolveThread(this.#connection, number, thread);
  }

  async removeRedoLabel(number: number): Promise<void> {
    try {
      await this.#rest.issues.removeLabel({ ...this.#repo, issue_number: number, name: REDO_LABEL });
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
  }

  /** Returns the image's address, or null where this route is refused: GitHub Enterprise Server, and app tokens. */
  async uploadAttachment(name: string, png: Buffer): Promise<string | null> {
    if (this.repository.botId) return null;
    const { octokit, apiUrl } = this.#connection;
    try {
      const { data } = await octokit.request({
        method: 'POST',
        baseUrl: new URL(apiUrl).origin.replace('//api.', '//uploads.'),
        url: '/user-attachments/assets{?name,content_type,repository_id}',
        headers: { 'content-type': 'application/octet-stream' },
        name,
        content_type: 'image/png',
        repository_id: this.repository.id,
        data: png,
      });
      return typeof data.url === 'string' ? data.url : null;
    } catch (error) {
      if (error instanceof ServiceError && error.kind !== 'temporary') return null;
      throw error;
    }
  }
}
