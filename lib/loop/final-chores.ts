// The chores that cannot be taken back. Each reads its work again, and goes ahead only if `plan` still asks for it.

import { Skipped } from '../domain/errors.ts';
import type { Bound } from '../domain/job.ts';
import type { Marker } from '../domain/marker.ts';
import type { Pull } from '../domain/pull.ts';
import type { PartialWorld } from '../domain/world.ts';
import { announcement, backToDraft } from '../jobs/shared/draft.ts';
import { rereadPull, rereadTicket } from '../jobs/shared/reread.ts';
import type { Chore, FinalChore } from '../plan/actions.ts';
import { isOnTicket } from '../plan/comments.ts';
import { decideAgain, decideDeskAgain, type Redecision } from '../plan/decide-again.ts';
import { afterPark } from '../plan/records.ts';
import { expireReading } from '../runners/readings.ts';
import { dropResult, readRecord, updateRecord } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import { shortSha } from '../text/format.ts';
import { fenced, paragraphs, plain, plainWithNames, prose } from '../text/markdown.ts';
import { trackerOf } from '../trackers/tracker.ts';
import type { Services } from './services.ts';

export type ChoreOf<Kind extends Chore['kind']> = Extract<Chore, { kind: Kind }>;

/** The chore as it was decided just now. Throws `Skipped` if it is no longer due. */
function stillDue<T extends Chore>(
  { store }: Services,
  planned: T,
  { step, routineChores }: Redecision,
  world: PartialWorld,
): T {
  const chore = [...(step.chores ?? []), ...routineChores].find(({ kind }) => kind === planned.kind);
  if (chore) return chore as T;
  expireReading(store, planned, world.remote.unanswered);
  throw new Skipped(step.reason);
}

export async function confirmOnPull<T extends FinalChore>(
  services: Services,
  planned: T,
  pr: number,
): Promise<[T, Pull]> {
  const { world, pull } = await rereadPull(services, { key: planned.key, pr });
  return [stillDue(services, planned, decideAgain(planned, world), world), pull];
}

async function confirmOnTicket<T extends FinalChore>(services: Services, planned: T): Promise<[T, null]> {
  const { world } = await rereadTicket(services, planned.key);
  return [stillDue(services, planned, decideAgain(planned, world), world), null];
}

export async function promote(services: Services, planned: ChoreOf<'promote'>): Promise<void> {
  const { github } = services;
  const [{ ciCaveat }, announced] = await confirmOnPull(services, planned, planned.pr);
  const known = ciCaveat
    ? `A note on CI: ${plainWithNames(ciCaveat)}`
    : `No problems were found on ${shortSha(announced.head)}`;
  const text = `**Ready for review.** ${known}. The description lists what was checked.`;
  await github.postMarker(planned.pr, { kind: 'ready', handover: true, ...announcement('ready', announced) }, text);
  const [, pull] = await confirmOnPull(services, planned, planned.pr);
  const { head } = pull.head === announced.head ? await github.setDraft(pull, false) : pull;
  if (head === announced.head) return;
  const reason = `${shortSha(head)} was pushed while it was being promoted`;
  // GitHub cannot make the toggle depend on a commit, so a push in that instant is caught afterwards.
  if (head !== pull.head)
    await backToDraft(services, { ...pull, head, draftToggles: pull.draftToggles + 1 }, 'change', reason);
  throw new Skipped(reason);
}

export async function redraft(services: Services, planned: ChoreOf<'redraft'>): Promise<void> {
  const [{ cause, reason }, pull] = await confirmOnPull(services, planned, planned.pr);
  await backToDraft(services, pull, cause, reason);
}

export async function dispute(services: Services, planned: ChoreOf<'dispute'>): Promise<void> {
  const [{ question }, { number, head, markers }] = await confirmOnPull(services, planned, planned.pr);
  const marker: Marker = { kind: 'disputed', job: `dispute-${markers.length}`, head, details: { question } };
  await services.github.postMarker(number, marker, paragraphs('**This needs your decision.**', prose(question)));
}

export async function waive(services: Services, planned: ChoreOf<'waive'>): Promise<void> {
  const [{ by }, { number, markers }] = await confirmOnPull(services, planned, planned.pr);
  const marker: Marker = { kind: 'waived', job: `waive-${markers.length}`, details: { waivedBy: by } };
  await services.github.postMarker(
    number,
    marker,
    `**Waived.** ${plain(by)} marked this ready despite the review's objections.`,
  );
}

export async function askAboutEdit(services: Services, planned: ChoreOf<'ask-about-edit'>): Promise<void> {
  const [{ label }, { number, markers }] = await confirmOnPull(services, planned, planned.pr);
  const text = `**${plain(label)} was edited after this was ready.** Should I rework it to match? Say what to change, or reply \`leave it\`.`;
  await services.github.postMarker(number, { kind: 'edited', job: `edit-${markers.length}` }, text);
}

export async function release(services: Services, planned: ChoreOf<'release'>): Promise<void> {
  const { world, ticket } = await rereadTicket(services, planned.key);
  const { key, handTo } = stillDue(services, planned, decideAgain(planned, world), world);
  const tracker = trackerOf(services.trackers, key);
  if (ticket && handTo.length > 0) await tracker.claim(ticket, handTo);
  await tracker.release(key);
}

/** Gives up, visibly and once, until a person comments. */
export async function park(services: Services, planned: ChoreOf<'park'>): Promise<void> {
  const { store, github, trackers } = services;
  const { key, pr } = planned;
  const [chore, pull] = await (pr === null ? confirmOnTicket(services, planned) : confirmOnPull(services, planned, pr));
  const text = parkingText('**Parked.** Comment to try again.', chore);
  const question = paragraphs(`${chore.reason}.`, chore.detail, chore.cure);
  const tracker = trackerOf(trackers, key);
  const answered = chore.isFinal ? chore.comments : [];
  for (const comment of answered.filter(isOnTicket)) await tracker.answer(comment, text);
  if (pull) {
    const acks = answered.filter((comment) => !isOnTicket(comment)).map(({ id }) => id);
    const waiting = chore.isFinal ? [] : chore.comments.map(({ id }) => id);
    // If an earlier try posted its marker and got no further, that marker is the last one.
    const last = pull.markers.at(-1);
    const isRepeat =
      last?.kind === 'parked' &&
      acks.every((id) => last.acks.includes(id)) &&
      waiting.every((id) => last.waiting?.includes(id));
    const marker: Marker = { kind: 'parked', job: `park-${pull.markers.length}`, acks, waiting, details: { question } };
    if (!isRepeat) await github.postMarker(pull.number, marker, text);
  } else {
    await tracker.say(key, `park:${readRecord(store, key).lastEndedAt}`, text);
  }
  recordPark(store, key, pull ? null : question);
}

export async function giveUp(services: Services, planned: ChoreOf<'give-up'>): Promise<void> {
  const { store, trackers, config } = services;
  const { comment } = planned;
  const { world } = await rereadTicket(services, comment.key);
  const chore = stillDue(services, planned, decideDeskAgain(comment, world), world);
  // The desk holds no ticket, so a comment without the trigger word would not reach it.
  const heading = `**I could not answer this.** To try again, ask with \`${config.settings.LO_TRIGGER}\`.`;
  await trackerOf(trackers, comment.key).answer(comment, parkingText(heading, chore));
  recordPark(store, planned.key, null);
}

function parkingText(heading: string, { reason, detail, cure }: Bound): string {
  return paragraphs(heading, `${plainWithNames(reason)}.`, detail && fenced(detail), cure);
}

function recordPark(store: Store, key: string, cause: string | null): void {
  store.transaction(() => {
    updateRecord(store, key, (record) => afterPark(record, cause, Date.now()));
    dropResult(store, key);
  });
}
