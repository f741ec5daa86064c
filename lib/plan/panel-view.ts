// How one line of the board reads in Linear's agent panel.

import type { PanelLine, PanelStep, PanelUpdate } from '../domain/panel.ts';
import type { PartialWorld } from '../domain/world.ts';
import { paragraphs, plain, plainWithNames, prose } from '../text/markdown.ts';
import { type BoardItem, isReady } from './decision.ts';
import type { Evidence, EvidenceItem } from './evidence.ts';
import { historyOf } from './history.ts';

const STEPS: [keyof Evidence, string][] = [
  ['checks', 'Run the checks'],
  ['review', 'Review in a fresh session'],
  ['fix', 'Fix what the review found'],
  ['screenshot', 'Take screenshots'],
  ['ci', 'Pass CI'],
];

/** As on the pull request, only what passed is ticked. What was waived, not run or not needed is struck out. */
function stepOf(content: string, evidence: EvidenceItem | undefined): PanelStep {
  if (!evidence?.holds) return { content, status: 'pending' };
  if (evidence.state === 'passed') return { content, status: 'completed' };
  return { content: `${content} (${evidence.state.replace('-', ' ')})`, status: 'canceled' };
}

export function workOf(item: BoardItem, { remote }: PartialWorld): PanelUpdate['work'] {
  const pull = remote.pulls.find(({ number }) => number === item.pr);
  if (!pull) return { steps: stepsOf(item, false), pull: null };
  return { steps: stepsOf(item, Boolean(historyOf(pull).worked)), pull: { number: pull.number, url: pull.url } };
}

function stepsOf(item: BoardItem, isWritten: boolean): PanelStep[] {
  const { evidence, stage } = item;
  const steps: PanelStep[] = [
    { content: 'Write the change', status: isWritten ? 'completed' : 'pending' },
    ...STEPS.map(([name, content]) => stepOf(content, isWritten ? evidence?.[name] : undefined)),
    { content: 'Mark it ready for your review', status: isReady(item) ? 'completed' : 'pending' },
  ];
  const isMoving = (stage === 'working' || stage === 'draft') && !isReady(item);
  const current = isMoving && steps.find(({ status }) => status === 'pending');
  return steps.map((step) => (step === current ? { ...step, status: 'inProgress' } : step));
}

export function lineOf(item: BoardItem): PanelLine {
  const { stage, reason, question, objections, pr, prUrl } = item;
  const said = plainWithNames(reason).replaceAll('\\`', '`');
  const asked = prose(question ?? reason);
  const link = prUrl && `[Pull request #${pr}](${prUrl})`;
  if (isReady(item) && stage !== 'stopped') {
    const doubts = objections.length > 0 && stage === 'ready' && `Before you merge: ${plain(objections.join('; '))}.`;
    return { type: 'response', body: paragraphs(`${link} is ready for your review.`, doubts) };
  }
  switch (stage) {
    case 'blocked':
      return { type: 'elicitation', body: asked };
    // An `error` would clear the plan.
    case 'parked':
      return { type: 'elicitation', body: paragraphs('**Parked.** Reply to try again.', asked) };
    case 'answered':
      return { type: 'response', body: paragraphs('This needs no change to the code.', asked) };
    case 'stopped':
      return { type: 'response', body: `Not working on it: ${said}.` };
    case 'skipped':
      return { type: 'response', body: `Not taken: ${said}.` };
    default:
      return {
        type: 'thought',
        body: said.replace(/^./, (first) => first.toUpperCase()),
        ephemeral: reason.startsWith('waiting'),
      };
  }
}
