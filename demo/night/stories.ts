import type { Script } from '../model/index.ts';
import { bash, steps } from '../model/moves.ts';
import { ordinary } from '../script/ordinary.ts';
import { commentsOf, partOf, ticketOf } from '../script/reading.ts';
import { blocked } from '../script/results.ts';
import type { Stage } from '../stage.ts';
import { delivery } from './delivery.ts';
import { discount } from './discount.ts';
import { giftWrap } from './gift-wrap.ts';
import { links } from './links.ts';
import { lookup } from './lookup.ts';
import type { Story } from './story.ts';

const payments: Story = {
  title: 'Take card payments',
  description: 'Customers want to pay online.',
  lines: {
    author: [
      bash('git grep -il payment || echo "Nothing mentions payments"'),
      blocked(
        'Which payment provider do we have an account with? I would use its hosted checkout, and need a test key.',
      ),
    ],
  },
};

const logo: Story = { title: 'Draw a new logo', description: 'Sam has sketches.', isTeammates: true };

export const STORIES: Story[] = [discount, links, lookup, delivery, payments, logo, ...giftWrap];

export function fillBoard({ linear, team, owner, teammate, configure }: Stage): void {
  configure({ LO_STACK_DEPTH: '4' });
  for (const [index, { title, description, isTeammates, blockedBy: blocker }] of STORIES.entries()) {
    const assignee = (isTeammates ? teammate : owner).linear;
    const createdAt = Date.now() - (STORIES.length - index) * 3_600_000;
    const blockedBy = linear.issues.filter((issue) => issue.title === blocker);
    linear.addIssue({ team, title, description, assignee, createdAt, blockedBy, creator: teammate.linear });
  }
}

/** A story's own lines where it has some, and ordinary ones for everything else. */
export const nightScript: Script = (turn) => {
  const story = STORIES.find(({ title }) => title === ticketOf(turn).title);
  const task = STORIES.map(({ tasks }) => tasks?.[turn.prompt]).find(Boolean);
  const [, reply] =
    Object.entries(story?.replies ?? {}).find(([words]) => commentsOf(turn).join().endsWith(words)) ?? [];
  const lines = task ?? reply ?? story?.lines?.[partOf(turn)];
  return lines ? steps(turn, lines) : ordinary(turn);
};
