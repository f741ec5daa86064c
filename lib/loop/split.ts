// Files the parts of a split that a person has agreed to, and closes the parent's draft. Each step is safe to repeat.
import { ServiceError } from '../domain/errors.ts';
import type { Pull } from '../domain/pull.ts';
import type { Ticket } from '../domain/ticket.ts';
import { whyNotTake } from '../plan/queue.ts';
import type { Split } from '../plan/splits.ts';
import { recordFiled } from '../store/filed.ts';
import { paragraphs, plain, plainWithNames, prose } from '../text/markdown.ts';
import { type ChoreOf, confirmOnPull } from './final-chores.ts';
import type { Services } from './services.ts';

/** Closing comes last, as nothing would come back to a closed pull request, and as it lets the first part start. */
export async function splitTicket(services: Services, planned: ChoreOf<'split'>): Promise<void> {
  const [{ split }, pull] = await confirmOnPull(services, planned, planned.pr);
  if (split.state === 'agreed') {
    await fileParts(services, pull, split);
    await confirmOnPull(services, planned, planned.pr);
  }
  await services.github.close(planned.pr);
}

async function fileParts(services: Services, pull: Pull, { proposal, parts }: Split): Promise<void> {
  const { github, trackers, store } = services;
  const { key, label } = pull.origin;
  if (!trackers.board) throw new ServiceError('Linear', 'refused', 'sub-issues need LINEAR_API_KEY');
  const described = parts.map(({ title, description }, index) => {
    const place = `Part ${index + 1} of ${parts.length} of ${label}, as agreed on [pull request #${pull.number}](${pull.url}).`;
    return {
      title,
      description: paragraphs(`${place} The rest of ${label} is left to the other parts.`, prose(description)),
    };
  });
  const occasion = `split:${pull.url}:${proposal.id}`;
  const filed = await trackers.board.fileSubIssues(key, occasion, described);
  for (const one of filed) recordFiled(store, { ...one, pr: pull.number });

  const list = filed.map((one, index) => `${index + 1}. [${one.label}](${one.url}) ${prose(plain(one.title))}`);
  const text = paragraphs(
    '**Split into sub-issues**, each blocked by the one before.',
    list.join('\n'),
    whoTakes(services, filed),
  );
  await trackers.board.say(
    key,
    occasion,
    paragraphs(text, 'This ticket stays where it is. Close it when they are done.'),
  );
  const closing = `Closing this empty draft, since merging it could close them. To have ${label} done as one after all, cancel them and move it back to the ready column.`;
  const details = { filedAs: filed.map((one) => one.label) };
  await github.postMarker(pull.number, { kind: 'closed', job: 'split', details }, paragraphs(text, closing));
}

/** A ticket that was delegated, or taken at the desk, may have a team or an assignee whose tickets the loop leaves alone. */
function whoTakes({ policy }: Services, [first]: Ticket[]): string | null {
  const refusal = first && whyNotTake(first, policy, null);
  return refusal
    ? `They will not start by themselves (${plainWithNames(refusal)}). Queue each one the same way as the parent ticket.`
    : null;
}
