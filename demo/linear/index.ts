import { randomUUID } from 'node:crypto';
import { type StandIn, serve } from '../server.ts';
import * as board from './board.ts';
import { addApp } from './oauth.ts';
import type { App, Attachment, Comment, Issue, Session, Team, User, Workspace } from './records.ts';
import { linearSchema } from './schema.ts';
import { linearService, POINTS_PER_HOUR, type RateLimit, REQUESTS_PER_HOUR, type WriteError } from './service.ts';
import { afterComment, afterDelegation } from './sessions.ts';
import { emptyWorkspace, findIssue } from './workspace.ts';

export type { App, Attachment, Comment, Issue, Session, Team, User } from './records.ts';

/** Short, so that a client that waits out a rate limit is soon back. */
const RESETS_IN_MS = 1_000;

/** Linear on loopback: GraphQL at `${url}/graphql`, and direct access to the records behind it. */
export interface LinearStandIn extends StandIn {
  workspace: Workspace;
  issues: Issue[];
  rateLimit: RateLimit;
  /** Asked before each write. True leaves it undone, and answers `success: false` with no error. So does an error's type, with that error. */
  declines(operation: string): boolean | WriteError;
  addUser(seed: board.UserSeed): User;
  addApp(name: string): App;
  addTeam(seed: board.TeamSeed): Team;
  addIssue(seed: board.IssueSeed): Issue;
  /** Throws if there is no such issue. */
  issue(identifierOrId: string): Issue;
  updateIssue(issue: Issue, changes: board.IssueChanges, actor?: User): void;
  addComment(issue: Issue, user: User | null, body: string, seed?: board.CommentSeed): Comment;
  /** Oldest first. */
  commentsOf(issue: Issue): Comment[];
  attachmentsOf(issue: Issue): Attachment[];
  /** Oldest first. */
  sessionsOf(issue: Issue): Session[];
  /** Returns the file's URL, which answers only to a user's key. */
  addUpload(name: string, bytes: Uint8Array | string, contentType: string): string;
}

/** Starts with an empty workspace. */
export async function startLinear(): Promise<LinearStandIn> {
  // Built now, so that the first request is not the one that waits for it.
  linearSchema();
  const workspace = emptyWorkspace();
  const rateLimit = {
    requestsRemaining: REQUESTS_PER_HOUR,
    pointsRemaining: POINTS_PER_HOUR,
    resetsInMs: RESETS_IN_MS,
  };
  const standIn = await serve(linearService(workspace, rateLimit, (operation) => linear.declines(operation)));
  const controls: Omit<LinearStandIn, keyof StandIn> = {
    workspace,
    issues: workspace.issues,
    rateLimit,
    declines: () => false,
    addUser: (seed) => board.addUser(workspace, seed),
    addApp: (name) => addApp(workspace, name),
    addTeam: (seed) => board.addTeam(workspace, seed),
    addIssue(seed) {
      const issue = board.addIssue(workspace, seed);
      if (issue.delegate) afterDelegation(workspace, issue, issue.creator);
      return issue;
    },
    issue: (reference) => findIssue(workspace, reference),
    updateIssue(issue, changes, actor) {
      board.updateIssue(workspace, issue, changes, actor ?? null);
      if (changes.delegate) afterDelegation(workspace, issue, actor ?? null);
    },
    addComment(issue, user, body, seed = {}) {
      const comment = board.addComment(workspace, { issue, user, body }, seed);
      afterComment(workspace, comment);
      return comment;
    },
    commentsOf: (issue) => issue.comments.toSorted((a, b) => a.createdAt - b.createdAt),
    attachmentsOf: (issue) => [...issue.attachments],
    sessionsOf: (issue) => workspace.sessions.filter((session) => session.issue === issue),
    addUpload(name, bytes, contentType) {
      const path = `/uploads/${randomUUID()}/${encodeURIComponent(name)}`;
      workspace.uploads.set(path, { bytes: Buffer.from(bytes), contentType });
      return standIn.url + path;
    },
  };
  // The server reads `fault` from the object that it returned, so that object is extended rather than copied.
  const linear: LinearStandIn = Object.assign(standIn, controls);
  return linear;
}
