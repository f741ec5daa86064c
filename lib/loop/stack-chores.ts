// The chores of a layer in a stack. Each reads the layer, and those below it, again.
import type { Marker } from '../domain/marker.ts';
import { paragraphs, prose } from '../text/markdown.ts';
import { type ChoreOf, confirmOnPull } from './final-chores.ts';
import type { Services } from './services.ts';

export async function retarget(services: Services, planned: ChoreOf<'retarget'>): Promise<void> {
  const [{ pr, base }] = await confirmOnPull(services, planned, planned.pr);
  await services.github.retarget(pr, base);
}

/** A crash on the way leaves the branch, and at worst an open layer that the next probe retargets. */
export async function restore(services: Services, planned: ChoreOf<'restore'>): Promise<void> {
  const { github } = services;
  const [{ pr, commit, base }, { base: deleted }] = await confirmOnPull(services, planned, planned.pr);
  const wasMade = await github.restoreBranch(deleted, commit);
  await github.reopen(pr);
  if (base === deleted) return;
  await github.retarget(pr, base);
  if (wasMade) await github.deleteBranch(deleted);
}

export async function askAboutRejection(services: Services, planned: ChoreOf<'ask-about-rejection'>): Promise<void> {
  const [{ pr, id, question }] = await confirmOnPull(services, planned, planned.pr);
  const marker: Marker = { kind: 'blocked', job: id, details: { question } };
  await services.github.postMarker(pr, marker, paragraphs('**This needs your decision.**', prose(question)));
}

export async function withdrawQuestion(services: Services, planned: ChoreOf<'withdraw-question'>): Promise<void> {
  const [{ pr, reason }, { markers, draftToggles }] = await confirmOnPull(services, planned, planned.pr);
  const marker: Marker = { kind: 'resumed', job: `withdraw-${markers.length}`, draftToggles };
  await services.github.postMarker(pr, marker, `**Continuing:** ${prose(reason)}.`);
}
