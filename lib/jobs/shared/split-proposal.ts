// The words of a proposed split: for the person who decides, and for the agent that answers them.
import type { Config } from '../../config/config.ts';
import type { Details } from '../../domain/marker.ts';
import type { Part } from '../../domain/ticket.ts';
import { isPending, splitInto } from '../../plan/splits.ts';
import { oneLine } from '../../text/format.ts';
import { paragraphs, plain, prose, quote } from '../../text/markdown.ts';
import type { Assignment } from './assignment.ts';
import { block, promptText } from './prompts.ts';

const HOW_TO_REPLY =
  'Reply `yes` to file these as sub-issues, each blocked by the one before. Reply `no` to have it done as one, or say what to change.';

/** What our answer adds when a comment has decided on the split, or seems to. */
export const VERDICT_NOTES = {
  agreed: '_Agreed: the parts will be filed as sub-issues, and the empty draft closed._',
  declined: '_It will be done as one pull request._',
  unclear: '_Nothing is filed yet. To agree to the split as it was proposed, reply `yes`._',
};

export function renderProposal(reason: string, parts: Part[]): { text: string; details: Details } {
  const question = `Shall I split this ticket into ${parts.length} parts?`;
  const shown = parts.map(({ title, description }, index) =>
    paragraphs(`**${index + 1}. ${prose(plain(title))}**`, quote(description)),
  );
  const titles = parts.map(({ title }, index) => `${index + 1}. ${oneLine(title)}`).join('\n');
  return {
    text: paragraphs(`**${question}**`, prose(reason), ...shown, HOW_TO_REPLY),
    details: { question: paragraphs(`${question} ${reason}`, titles, HOW_TO_REPLY), parts },
  };
}

/** For a reply's prompt. The proposal itself is in the thread. */
export function splitBlocks(config: Config, { pull, history: { split } }: Assignment): string | null {
  if (!split || split.state === 'declined') return null;
  const waiting = split.state === 'proposed' ? 'it waits for a decision' : 'it was agreed, and is about to be filed';
  return paragraphs(
    isPending(split) && promptText(config, 'split-reply'),
    block('split', `You proposed a split, and ${splitInto(pull) ?? waiting}.`),
  );
}
