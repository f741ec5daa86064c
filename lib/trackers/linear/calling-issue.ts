// A ticket that calls the orchestrator by its title, its description or a label.
import { limitBody, type TicketComment } from '../../domain/comment.ts';
import { hasWord } from '../../text/format.ts';
import { type Linear, SIGNATURE } from './linear.ts';
import { type Heard, SPEAKER, type Speaker, whyNotSteer } from './notes.ts';

/** A probe follows a change within a minute, so the one that called is among the latest. */
const CHANGES_READ = 20;

export const CALLING_ISSUE = `id identifier title description url createdAt updatedAt
  labels(first: 20) { nodes { name } } creator { ${SPEAKER} } botActor { name }
  history(first: ${CHANGES_READ}) { nodes {
    createdAt actor { ${SPEAKER} } botActor { name }
    addedLabels { name } fromTitle toTitle updatedDescription descriptionUpdatedBy { ${SPEAKER} }
  } }`;

interface Hand {
  actor: Speaker | null;
  botActor: { name: string | null } | null;
}

interface Change extends Hand {
  createdAt: string;
  addedLabels: { name: string }[] | null;
  fromTitle: string | null;
  toTitle: string | null;
  updatedDescription: boolean | null;
  descriptionUpdatedBy: Speaker[] | null;
}

export interface CallingIssueNode {
  id: string;
  identifier: string;
  title: string;
  description: string | null;
  url: string;
  createdAt: string;
  updatedAt: string;
  labels: { nodes: { name: string }[] };
  creator: Speaker | null;
  botActor: Hand['botActor'];
  history: { nodes: Change[] };
}

export function triggerLabels(trigger: string): string[] {
  return [trigger, trigger.replace(/^@/, '')];
}

export function hearIssue(node: CallingIssueNode, linear: Linear): Heard | null {
  const callers = callersOf(node, linear).map(({ actor, botActor }) => ({
    author: actor?.name ?? botActor?.name ?? 'someone',
    why: whyNotSteer(actor, botActor !== null, linear),
  }));
  const caller = callers.find(({ why }) => !why) ?? callers[0];
  if (!caller) return null;
  const { id } = node;
  if (caller.why) return { skipped: { id, key: id, author: caller.author, why: caller.why } };
  const note: TicketComment = {
    ...limitBody(`${node.title}\n\n${node.description ?? ''}`),
    id,
    key: id,
    label: node.identifier,
    place: 'ticket-text',
    author: caller.author,
    createdAt: Date.parse(node.updatedAt),
    url: node.url,
    target: id,
    thread: null,
    hasTrigger: true,
  };
  return { note };
}

/** For each place that holds the trigger, who put it there. What no change brought was there from the start. */
function callersOf(node: CallingIssueNode, linear: Linear): Hand[] {
  const names = triggerLabels(linear.trigger.toLowerCase());
  const hasLabel = (labels: Change['addedLabels']): boolean =>
    (labels ?? []).some(({ name }) => names.includes(name.toLowerCase()));
  const hasTrigger = (text: string | null): boolean => hasWord(text ?? '', linear.trigger);
  const changes = node.history.nodes.toSorted((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
  const creator = { actor: node.creator, botActor: node.botActor };

  const labeller = changes.find(({ addedLabels }) => hasLabel(addedLabels));
  const namer = changes.find(({ fromTitle, toTitle }) => hasTrigger(toTitle) && !hasTrigger(fromTitle));
  const rewrite = changes.find(({ updatedDescription }) => updatedDescription);
  const isOurOwn = node.description?.startsWith(SIGNATURE);
  return [
    ...(hasLabel(node.labels.nodes) ? [labeller ?? creator] : []),
    ...(hasTrigger(node.title) && !isOurOwn ? [namer ?? creator] : []),
    ...(hasTrigger(node.description) && !isOurOwn ? [rewrite ? leastTrusted(rewrite, linear) : creator] : []),
  ];
}

/** Linear keeps no earlier description, and makes one entry of several people's edits. Any of them may have called. */
function leastTrusted(rewrite: Change, linear: Linear): Hand {
  const editors = rewrite.descriptionUpdatedBy ?? [];
  const actor = editors.find((editor) => whyNotSteer(editor, false, linear)) ?? editors[0] ?? rewrite.actor;
  return { actor, botActor: rewrite.botActor };
}
