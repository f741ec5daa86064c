// Agent sessions: what Linear does when a person delegates to an app, mentions it, replies in its panel or stops it.

import { createHmac, randomUUID } from 'node:crypto';
import { appOf, hasScope } from './oauth.ts';
import type { Activity, App, Comment, Issue, Session, User, Workspace } from './records.ts';
import { editIssue, insertComment, newEntity, touch } from './workspace.ts';

type Start = Pick<Session, 'issue' | 'creator'> & Partial<Pick<Session, 'comment' | 'sourceComment' | 'status'>>;

/** A session that no root comment started gets one from Linear, with no author. */
export function startSession(workspace: Workspace, app: App, given: Start): Session {
  const body = `This thread is for an agent session with ${app.user.displayName}.`;
  const session: Session = {
    ...{ appUser: app.user, status: 'pending', sourceComment: null, plan: null, externalLinks: [], activities: [] },
    ...{ dismissedAt: null, dismissedBy: null },
    ...given,
    comment: given.comment ?? insertComment(workspace, { issue: given.issue, body }),
    ...newEntity(workspace),
  };
  workspace.sessions.push(session);
  deliver(workspace, session, 'created');
  return session;
}

export function addActivity(
  workspace: Workspace,
  session: Session,
  given: Pick<Activity, 'user' | 'content'> & Partial<Activity>,
): Activity {
  const blank = { signal: null, ephemeral: false, sourceComment: null };
  const activity: Activity = { ...blank, ...given, agentSession: session, ...newEntity(workspace, given) };
  session.activities.push(activity);
  touch(session);
  return activity;
}

/** A message from the panel. The schema allows one that has no comment. */
export function prompt(
  workspace: Workspace,
  session: Session,
  user: User,
  body: string,
  more: Partial<Pick<Activity, 'signal' | 'sourceComment'>> = {},
): Activity {
  session.status = more.signal === 'stop' ? 'stopping' : 'pending';
  const activity = addActivity(workspace, session, { user, content: { type: 'prompt', body }, ...more });
  deliver(workspace, session, 'prompted');
  return activity;
}

/** Whether Stop leaves a comment is not documented. Here it does, so that it can be mistaken for a reply. */
export function stop(workspace: Workspace, session: Session, user: User): Activity {
  const { issue, comment: parent } = session;
  const sourceComment = insertComment(workspace, { issue, parent, user, body: 'Stop' });
  return prompt(workspace, session, user, 'Stop', { signal: 'stop', sourceComment });
}

export function dismiss(workspace: Workspace, session: Session, user: User): void {
  touch(Object.assign(session, { dismissedAt: Date.now(), dismissedBy: user }));
  if (session.issue.delegate === session.appUser) editIssue(workspace, session.issue, { delegate: null }, user);
}

/** Delegating also makes the person the assignee of an issue that has none. */
export function afterDelegation(workspace: Workspace, issue: Issue, actor: User | null): void {
  const app = appOf(workspace, issue.delegate);
  issue.assignee ??= actor;
  if (app?.hasSessions) startSession(workspace, app, { issue, creator: actor ?? issue.assignee });
}

/** A reply in a session's thread is a prompt. Elsewhere, a mention starts a session. */
export function afterComment(workspace: Workspace, comment: Comment): void {
  const { issue, user, parent, body } = comment;
  if (!user || user.app) return;
  const session = workspace.sessions.find((one) => one.comment === parent);
  if (session) return void prompt(workspace, session, user, body, { sourceComment: comment });
  const app = workspace.apps.find((one) => new RegExp(`@${one.user.displayName}\\b`).test(body));
  if (!app?.hasSessions || !hasScope(workspace, app.user, 'app:mentionable')) return;
  startSession(workspace, app, { issue, creator: user, ...(parent ? { sourceComment: comment } : { comment }) });
}

function deliver(workspace: Workspace, session: Session, action: 'created' | 'prompted'): void {
  const app = appOf(workspace, session.appUser);
  if (!app?.webhook) return;
  const { id, status, issue, comment } = session;
  const body = JSON.stringify({
    type: 'AgentSessionEvent',
    action,
    createdAt: new Date(),
    organizationId: workspace.organization.id,
    oauthClientId: app.clientId,
    appUserId: app.user.id,
    agentSession: { id, status, issueId: issue.id, commentId: comment.id },
    webhookId: randomUUID(),
    webhookTimestamp: Date.now(),
  });
  const signature = createHmac('sha256', app.webhook.secret).update(body).digest('hex');
  const headers = { 'content-type': 'application/json', 'linear-signature': signature };
  // Linear would try again after a minute, by when a poll has done the same.
  fetch(app.webhook.url, { method: 'POST', headers, body }).catch(() => {});
}
