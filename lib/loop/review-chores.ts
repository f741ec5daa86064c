// What a colleague does around a review. Each chore reads its pull request again, and finds its own earlier try.

import { shortSha } from '../text/format.ts';
import { type ChoreOf, confirmOnPull } from './final-chores.ts';
import type { Services } from './services.ts';

/** Each thread gets a fresh reading. Its note comes last, as that is what says that the thread is done with. */
export async function resolveThreads(services: Services, planned: ChoreOf<'resolve-threads'>): Promise<void> {
  const { github } = services;
  for (const { id } of planned.threads) {
    const [{ threads, pr }, { head }] = await confirmOnPull(services, planned, planned.pr);
    const thread = threads.find((one) => one.id === id);
    if (!thread) continue;
    await github.resolveThread(pr, thread);
    const marker = { kind: 'resolved', job: `resolve-${thread.latest[0]}`, comments: thread.latest } as const;
    const text = `**Fixed**, as of ${shortSha(head)}. A fresh session has approved the change.`;
    await github.postMarker(pr, marker, text, { place: 'line', thread: id, url: thread.url });
  }
}
