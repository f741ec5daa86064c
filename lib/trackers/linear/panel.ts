// Writes to Linear's agent panel. `plan` decides what it shows.

import type { PanelLine, PanelUpdate } from '../../domain/panel.ts';
import { head } from '../../text/format.ts';
import { isInvalidInput } from './client.ts';
import { BODY_LIMIT, derivedId, type Linear } from './linear.ts';

/** Linear takes no id for this, so it is not tried again before a probe has looked for the panel. */
export async function openPanel({ api }: Linear, key: string): Promise<void> {
  await api.sdk.agentSessionCreateOnIssue({ issueId: key });
}

export async function updatePanel(linear: Linear, panel: string, { id, work, line }: PanelUpdate): Promise<void> {
  if (work) {
    const { steps, pull } = work;
    const externalUrls = pull ? [{ label: `Pull request #${pull.number}`, url: pull.url }] : [];
    await linear.api.sdk.updateAgentSession(panel, { plan: steps, externalUrls });
  }
  // Last, because the panel's status follows the last write.
  if (line) await addLine(linear, panel, id, line);
}

/** Adds a line, once for each `idempotencyKey`. */
export async function addLine(
  { api, redact }: Linear,
  panel: string,
  idempotencyKey: string,
  { type, body, ephemeral }: PanelLine,
): Promise<void> {
  const id = derivedId('line', panel, idempotencyKey);
  const content = { type, body: head(redact(body), BODY_LIMIT) };
  try {
    await api.sdk.createAgentActivity({ id, agentSessionId: panel, content, ephemeral });
  } catch (error) {
    const query = 'query Line($id: ID!) { agentActivities(filter: { id: { eq: $id } }, first: 1) { nodes { id } } }';
    const found = isInvalidInput(error) && (await api.request<{ agentActivities: { nodes: [] } }>(query, { id }));
    if (!found || found.agentActivities.nodes.length === 0) throw error;
  }
}
