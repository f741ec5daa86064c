// The trigger word in a ticket's title, description or labels counts as a comment by whoever put it there.

import type { TicketComment } from '../../domain/comment.ts';
import { limitBody } from '../../plan/comments.ts';
import { type ReadComment, USER, type UserNode, whyNotSteer } from './comments.ts';
import { holdsTrigger, isDerivedId, type Linear, SIGNATURE } from './linear.ts';

/** A probe follows a change within a minute, so the change that added the trigger is among the latest. */
const CHANGES_READ = 20;

export const triggerFields = (
  labels: number,
  label = 'name',
): string => `id identifier title description url createdAt updatedAt
  labels(first: ${labels}) { nodes { ${label} } } creator { ${USER} } botActor { name }
  history(first: ${CHANGES_READ}) { nodes {
    createdAt actor { ${USER} } botActor { name }
    addedLabels { name } fromTitle toTitle updatedDescription descriptionUpdatedBy { ${USER} }
  } }`;

interface Editor {
  actor: UserNode | null;
  botActor: { name: string | null } | null;
}

interface Change extends Editor {
  createdAt: string;
  addedLabels: { name: string }[] | null;
  fromTitle: string | null;
  toTitle: string | null;
  updatedDescription: boolean | null;
  descriptionUpdatedBy: UserNode[] | null;
}

export interface TriggerNode {
  id: string;
  identifier: string;
  title: string;
  description: string | null;
  url: string;
  createdAt: string;
  updatedAt: string;
  labels: { nodes: { name: string }[] };
  creator: UserNode | null;
  botActor: Editor['botActor'];
  history: { nodes: Change[] };
}

export function triggerLabels(trigger: string): string[] {
  return [trigger, trigger.replace(/^@/, '')];
}

export function readTrigger(node: TriggerNode, linear: Linear): ReadComment | null {
  const editors = whoAddedTrigger(node, linear).map(({ actor, botActor }) => ({
    author: actor?.name ?? botActor?.name ?? 'someone',
    why: whyNotSteer(actor, botActor !== null, linear),
  }));
  const editor = editors.find(({ why }) => !why) ?? editors[0];
  if (!editor) return null;
  const { id } = node;
  if (editor.why) return { skipped: { id, key: id, author: editor.author, why: editor.why } };
  const comment: TicketComment = {
    ...limitBody(`${node.title}\n\n${node.description ?? ''}`),
    id,
    key: id,
    label: node.identifier,
    place: 'ticket-text',
    author: editor.author,
    createdAt: Date.parse(node.updatedAt),
    url: node.url,
    target: id,
    thread: null,
    hasTrigger: true,
  };
  return { comment };
}

/** For each place that holds the trigger, who put it there. If no change added it, the creator did. */
function whoAddedTrigger(node: TriggerNode, linear: Linear): Editor[] {
  const names = triggerLabels(linear.trigger.toLowerCase());
  const hasLabel = (labels: Change['addedLabels']): boolean =>
    (labels ?? []).some(({ name }) => names.includes(name.toLowerCase()));
  const hasTrigger = (text: string | null): boolean => holdsTrigger(text, linear);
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

/** Whether its creator, and everyone who is known to have edited its title or description, may steer. */
export function isWrittenBySteerers(node: TriggerNode, linear: Linear): boolean {
  const edits = node.history.nodes.filter(({ toTitle, updatedDescription }) => toTitle || updatedDescription);
  const creators = isDerivedId(node.id) ? [] : [{ actor: node.creator, botActor: node.botActor }];
  return [...creators, ...edits.map((edit) => leastTrusted(edit, linear))].every(
    ({ actor, botActor }) => !whyNotSteer(actor, botActor !== null, linear),
  );
}

/** Linear keeps no earlier description, and makes one entry of several people's edits. Any of them may have added it. */
function leastTrusted(rewrite: Change, linear: Linear): Editor {
  const editors = rewrite.descriptionUpdatedBy ?? [];
  const actor = editors.find((editor) => whyNotSteer(editor, false, linear)) ?? editors[0] ?? rewrite.actor;
  return { actor, botActor: rewrite.botActor };
}
