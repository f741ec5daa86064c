import type { LinearApi } from './client.ts';
import { readLists } from './lists.ts';
import { noSessions, sessionLists } from './sessions.ts';

const LACKS = {
  isAssignable: 'Tickets cannot be delegated to it: Linear did not grant the scope app:assignable',
  isMentionable: 'It cannot be mentioned: Linear did not grant the scope app:mentionable',
  supportsAgentSessions:
    'It has no panel, and Linear may refuse to delegate to it. In the application\'s settings, turn on webhooks and "Agent session events"',
};

/** One sentence for each thing that our agent cannot do. Throws if the sessions cannot be read as a probe reads them. */
export async function whatAgentLacks(api: LinearApi): Promise<string[]> {
  const query = `query Abilities { viewer { ${Object.keys(LACKS).join(' ')} } }`;
  const { viewer } = await api.request<{ viewer: Record<string, boolean> }>(query);
  const lacks = Object.entries(LACKS).flatMap(([ability, text]) => (viewer[ability] ? [] : [text]));
  if (viewer.supportsAgentSessions) await readLists(api, 'Sessions', sessionLists(noSessions(Date.now())));
  return lacks;
}
