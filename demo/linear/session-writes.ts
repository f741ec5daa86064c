import { invalidInput, refuseOtherKeys } from './errors.ts';
import type { Reader } from './fields.ts';
import { appOf } from './oauth.ts';
import type { Activity, Caller, Session } from './records.ts';
import { addActivity, startSession } from './sessions.ts';
import { byId, checkClientId, findIssue, insertComment, touch } from './workspace.ts';

type ActivityInput = Pick<Activity, 'content'> & { id?: string; agentSessionId: string; ephemeral?: boolean };
type UpdateInput = { plan?: Session['plan']; externalUrls?: Session['externalLinks'] };

const STATUS_AFTER: Record<string, Session['status']> = {
  thought: 'active',
  action: 'active',
  elicitation: 'awaitingInput',
  response: 'complete',
  error: 'error',
};
const STEP_STATES = ['pending', 'inProgress', 'completed', 'canceled'];
const MAX_STEPS = 100;

function ownSession({ workspace, viewer }: Caller, id: string): Session {
  const session = byId(workspace.sessions, 'AgentSession', id);
  if (session.appUser !== viewer) throw invalidInput('Only the app that owns a session can write to it.');
  return session;
}

function checkPlan(plan: NonNullable<Session['plan']>): void {
  const isStep = ({ content, status, ...rest }: (typeof plan)[number]): boolean =>
    Boolean(content) && STEP_STATES.includes(status) && Object.keys(rest).length === 0;
  if (!Array.isArray(plan) || plan.length < 1 || plan.length > MAX_STEPS || !plan.every(isStep)) {
    throw invalidInput('Argument Validation Error', `plan must be 1 to ${MAX_STEPS} entries of content and status.`);
  }
}

export const SESSION_WRITES: Record<string, Reader> = {
  agentSessionCreateOnIssue(_, { workspace, viewer }, { input }: { input: { issueId: string } }) {
    refuseOtherKeys('AgentSessionCreateOnIssue', input, ['issueId']);
    const app = appOf(workspace, viewer);
    if (!app?.hasSessions) throw invalidInput('Agent sessions are not enabled for this application.');
    const issue = findIssue(workspace, input.issueId);
    return { agentSession: startSession(workspace, app, { issue, creator: null, status: 'active' }) };
  },
  agentSessionUpdate(_, caller, { id, input }: { id: string; input: UpdateInput }) {
    refuseOtherKeys('AgentSessionUpdateInput', input, ['plan', 'externalUrls']);
    const session = ownSession(caller, id);
    if (input.plan) checkPlan(input.plan);
    if (input.plan !== undefined && session.status !== 'error') session.plan = input.plan;
    session.externalLinks = input.externalUrls ?? session.externalLinks;
    if (session.status === 'pending' || session.status === 'stale') session.status = 'active';
    touch(session);
    return { agentSession: session };
  },
  agentActivityCreate(_, caller, { input }: { input: ActivityInput }) {
    refuseOtherKeys('AgentActivityCreateInput', input, ['id', 'agentSessionId', 'content', 'ephemeral']);
    const { workspace, viewer: user } = caller;
    const { id, content, ephemeral = false } = input;
    const session = ownSession(caller, input.agentSessionId);
    const status = STATUS_AFTER[content.type];
    if (!status || !content.body?.trim()) throw invalidInput('Argument Validation Error', 'content is not valid.');
    if (ephemeral && status !== 'active') throw invalidInput('Only thoughts and actions can be ephemeral.');
    checkClientId(workspace.ids, 'AgentActivity', id);
    Object.assign(session, { status, plan: status === 'error' ? null : session.plan });
    // What ends a turn also becomes a comment in the thread, under an id of Linear's choosing.
    const { issue, comment: parent } = session;
    if (status !== 'active') insertComment(workspace, { issue, parent, user, body: content.body });
    return { agentActivity: addActivity(workspace, session, { id, user, content, ephemeral }) };
  },
};
