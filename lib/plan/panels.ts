// Keeps Linear's agent panels in step with the board. Nothing else depends on them.

import type { Panel, PanelLine, PanelRecords, ShownPanel } from '../domain/panel.ts';
import type { World } from '../domain/world.ts';
import { digest } from '../text/format.ts';
import { plain } from '../text/markdown.ts';
import type { Chore } from './actions.ts';
import { isOnTicket } from './comments.ts';
import { type BoardItem, type Decision, isOver } from './decision.ts';
import { lineOf, workOf } from './panel-view.ts';

/** Writes that fail, and reads that fail twice, wait this many probes. */
export const PROBES_AFTER_PANEL_FAILURE = 10;
/** A failure that is not about one panel is recorded under this. */
export const EVERY_PANEL = '*';
/** Linear shows a panel as stale after 30 quiet minutes, and clears its plan. */
const KEEP_ALIVE_MS = 20 * 60_000;

const NO_RECORDS: PanelRecords = { shown: {}, failedAt: {} };
const READING: PanelLine = { type: 'thought', body: 'I have your message, and an answer follows.', ephemeral: true };

const digestOf = (value: unknown): string => digest(JSON.stringify(value));

export function isPanelFailing(key: string, { local, now, policy }: Pick<World, 'local' | 'now' | 'policy'>): boolean {
  const { failedAt } = local.panels ?? NO_RECORDS;
  return [key, EVERY_PANEL].some((one) => now < (failedAt[one] ?? 0) + PROBES_AFTER_PANEL_FAILURE * policy.pollMs);
}

/** A ticket's work is shown in its newest panel. One that is worked and has none gets one. */
export function panelChores(items: BoardItem[], decisions: Decision[], world: World): Chore[] {
  const panels = world.remote.agent?.panels;
  if (!panels) return [];
  const newest = new Map(panels.map((panel) => [panel.key, panel]));
  const waiting = decisions
    .flatMap(({ comments, areCommentsParked }) => (areCommentsParked ? [] : comments))
    .filter(isOnTicket);
  const updates = panels.flatMap((panel) => {
    const isNewest = newest.get(panel.key) === panel;
    const item = shownItem(panel.key, items, world);
    const asked = waiting.filter(({ key }) => key === panel.key);
    const isAsked = asked.some(({ thread }) => thread === panel.thread) || (isNewest && !item && asked.length > 0);
    return update(panel, isNewest ? item : undefined, { isAsked, hasMoved: !isNewest && item !== undefined }, world);
  });
  const onBoard = new Set(world.remote.tickets.filter(({ source }) => source === 'linear').map(({ key }) => key));
  for (const key of world.remote.agent?.shownElsewhere ?? []) onBoard.delete(key);
  const openings = items
    .filter(
      ({ key, stage, isDraft }) =>
        isDraft && stage !== 'stopped' && !isOver(stage) && onBoard.has(key) && !newest.has(key),
    )
    .map(({ key, label, pr }): Chore => ({ key, label, pr, kind: 'open-panel', once: `open-panel:${key}:${pr}` }));
  return [...updates, ...openings].filter(({ key }) => !isPanelFailing(key, world));
}

/** The live one of a ticket's items. A ticket that is left alone is shown only to someone who delegated it. */
function shownItem(key: string, items: BoardItem[], { remote }: World): BoardItem | undefined {
  const isDelegated = remote.tickets.some((ticket) => ticket.key === key && ticket.delegation);
  return items.findLast((item) => item.key === key && !isOver(item.stage) && (item.stage !== 'skipped' || isDelegated));
}

function update(
  panel: Panel,
  item: BoardItem | undefined,
  { isAsked, hasMoved }: { isAsked: boolean; hasMoved: boolean },
  world: World,
): Chore[] {
  const { now, local } = world;
  const last = local.panels?.shown[panel.id];
  const isNewRequest = last?.request !== panel.request.id;
  const isClosed = last ? last.type === 'response' && !isNewRequest : !panel.isOpen;
  if (!item && !isAsked && isClosed) return [];

  const isReading = isAsked && item?.stage !== 'stopped';
  const wanted = isReading ? READING : item ? lineOf(item) : lastLine(panel, last, hasMoved, world);
  const work = item && item.stage !== 'skipped' ? workOf(item, world) : null;
  const shown = {
    at: now,
    request: panel.request.id,
    type: wanted.type,
    line: digestOf(wanted.body),
    work: digestOf(work),
  };
  const isNewLine = isNewRequest || last.line !== shown.line;
  const isQuiet = item?.stage === 'working' && wanted.type === 'thought' && now - (last?.at ?? now) > KEEP_ALIVE_MS;
  const isNewWork = work !== null && (last?.work !== shown.work || now - last.at > KEEP_ALIVE_MS);
  if (!isNewLine && !isQuiet && (!work || last.work === shown.work)) return [];

  const { refusal } = panel.request;
  const refused = work && isNewRequest && refusal ? `I cannot act on that: ${plain(refusal)}.\n\n` : '';
  const line = isNewLine ? { ...wanted, body: refused + wanted.body } : isQuiet ? { ...wanted, ephemeral: true } : null;
  const change = { id: digestOf([last?.at, shown.request, shown.line]), work: isNewWork ? work : null, line };
  const subject = { key: panel.key, label: panel.label, pr: item?.pr ?? null };
  return [{ ...subject, kind: 'update-panel', panel: panel.id, update: change, shown }];
}

/** Linear waits for a last word in every panel. */
function lastLine(panel: Panel, last: ShownPanel | undefined, hasMoved: boolean, { remote, policy }: World): PanelLine {
  const say = (body: string): PanelLine => ({ type: 'response', body });
  const { id, refusal } = panel.request;
  const isNewRequest = last?.request !== id;
  if (last?.line === digestOf(READING.body)) return say('I have answered on the ticket.');
  if (refusal && isNewRequest) return say(`I cannot act on this: ${plain(refusal)}.`);
  if (hasMoved) return say("The work is shown in this ticket's newest thread.");
  if (isNewRequest && policy.answer === 'off') return say('I do not answer here, since `LO_ANSWER` is off.');
  const pull = remote.pulls.findLast(({ origin }) => origin.key === panel.key);
  if (pull && !isNewRequest) return say(`[Pull request #${pull.number}](${pull.url}) is ${pull.state}.`);
  return say('I am not working on this ticket. Reply here, or delegate it to me.');
}
