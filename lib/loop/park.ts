import { isOnPull, type TicketComment } from '../domain/comment.ts';
import { ownThread, postMarker } from '../github/writes.ts';
import type { Services } from '../jobs/services.ts';
import { answer, say } from '../jobs/tickets.ts';
import { type Chore, DESK } from '../plan/actions.ts';
import { CLEAN_SLATE } from '../plan/outcome.ts';
import { dropResult, readRecord, updateRecord } from '../store/records.ts';
import { fenced, paragraphs, plain } from '../text/markdown.ts';

/** Gives up, visibly and once, until a person speaks. */
export async function park(services: Services, chore: Extract<Chore, { kind: 'park' }>): Promise<void> {
  const { store, github } = services;
  const { key, pr, reason, detail, notes } = chore;
  const why = `${plain(reason).replaceAll('\\_', '_')}.`;
  // The desk holds no ticket, so a comment without the trigger word would not reach it.
  const heading =
    key === DESK.key
      ? `**I could not answer this.** To try again, ask with \`${services.config.settings.LO_TRIGGER}\`.`
      : '**Parked.** Comment to try again.';
  const text = paragraphs(heading, why, detail && fenced(detail));
  for (const note of notes.filter((one) => !isOnPull(one)))
    await answer(services, (note as TicketComment).key, note, text);

  if (pr !== null) {
    const { pull } = await ownThread(github, pr);
    // An earlier try that posted the mark and got no further is the last mark.
    const earlier = pull.markers.at(-1);
    const acks = notes.filter(isOnPull).map(({ id }) => id);
    const isRepeat = earlier?.kind === 'parked' && acks.every((id) => earlier.acks?.includes(id));
    const job = isRepeat ? earlier.job : `park-${pull.markers.length}`;
    await postMarker(github, pr, { kind: 'parked', job, acks }, text);
  } else if (key !== DESK.key) {
    await say(services, key, `park:${readRecord(store, key).lastEndedAt}`, text);
  }
  const hold = pr === null && key !== DESK.key ? ({ kind: 'parked', at: Date.now() } as const) : null;
  store.transaction(() => {
    updateRecord(store, key, () => ({ ...CLEAN_SLATE, spentUsd: 0, hold }));
    dropResult(store, key);
  });
}

export async function resume({ github, store }: Services, key: string, pr: number): Promise<void> {
  const { pull } = await ownThread(github, pr);
  const facts = { kind: 'resumed', job: `resume-${pull.markers.length}`, draftToggles: pull.draftToggles } as const;
  const isRepeat = pull.markers.at(-1)?.kind === 'resumed' && pull.markers.at(-1)?.draftToggles === pull.draftToggles;
  if (!isRepeat) await postMarker(github, pr, facts, '**Trying again**, as the operator asked.');
  updateRecord(store, key, () => ({ retry: false }));
}
