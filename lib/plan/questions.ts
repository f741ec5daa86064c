import type { BoardItem } from './decision.ts';

/** An item's `question`, if its one-line `reason` does not hold all of it. */
export function questionBeyondReason({ question, reason }: Pick<BoardItem, 'question' | 'reason'>): string | null {
  const flat = (text: string): string => text.replace(/[`\s]/g, '');
  const isShown = (paragraph: string): boolean => flat(reason).includes(flat(paragraph));
  return question && !question.split('\n\n').every(isShown) ? question : null;
}
