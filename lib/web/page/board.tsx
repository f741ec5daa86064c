import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { Work } from '../../domain/job.ts';
import type { Status } from '../../loop/status.ts';
import { NEEDS_PERSON, type Stage } from '../../plan/decision.ts';
import { cardIdOf } from './card-id.ts';
import { Empty } from './components.tsx';
import { Machines } from './machines.tsx';
import { hashOf } from './route.ts';
import { Ticket } from './ticket.tsx';

const GROUPS: { name: string; stages: Stage[]; isFolded?: true }[] = [
  { name: 'Needs you', stages: NEEDS_PERSON },
  { name: 'Ready to merge', stages: ['ready'] },
  { name: 'In progress', stages: ['working', 'draft'] },
  { name: 'Waiting', stages: ['queued', 'stopped'] },
  { name: 'Left alone', stages: ['skipped'], isFolded: true },
  { name: 'Merged or closed', stages: ['merged', 'closed'], isFolded: true },
];

const FOCUS_KEYS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** The ticket whose feed is shown. */
export interface TicketSelection {
  selected: string | null;
  select(subject: Pick<Work, 'key' | 'label'> | null): void;
}

export function Board({ status, selected, select }: { status: Status } & TicketSelection): VNode {
  const groups = GROUPS.map((group) => ({
    ...group,
    items: status.items.filter(({ stage }) => group.stages.includes(stage)),
  })).filter(({ items }) => items.length > 0);
  useKeptFocus();
  useLayoutEffect(() => reveal('key', selected)?.scrollIntoView({ block: 'nearest' }), [selected]);
  return (
    <section class="board panel" aria-label="Board" onKeyDown={moveFocus}>
      {groups.every(({ isFolded }) => isFolded) && (
        <Empty title="Nothing to work on">
          {status.hasLinear ? 'Put a ticket in the ready column, or ' : 'It runs on GitHub alone, so '}
          <a href={hashOf('tasks', 'new')}>give it a task</a>.
        </Empty>
      )}
      {groups.map(({ name, items, isFolded }) => (
        <details key={name} class="group" open={!isFolded}>
          <summary>
            {name} <span class="muted">{items.length}</span>
          </summary>
          {items.map((item) => (
            <Ticket
              key={`${cardIdOf(item)} ${item.pr}`}
              item={item}
              status={status}
              isOpen={item.key === selected}
              toggle={() => select(item.key === selected ? null : item)}
            />
          ))}
        </details>
      ))}
      {status.machines && <Machines machines={status.machines} />}
    </section>
  );
}

/** Unfolds the group of a ticket's card, and returns the card's title. */
function reveal(by: 'key' | 'card', id: string | null): HTMLElement | undefined {
  const card = [...document.querySelectorAll<HTMLElement>('.board .ticket')].find(({ dataset }) => dataset[by] === id);
  card?.closest('details')?.setAttribute('open', '');
  return card?.querySelector<HTMLElement>('.title') ?? undefined;
}

/** A card that changes group is made anew, and its buttons come and go. The focus then goes to its title. */
function useKeptFocus(): void {
  // Read while rendering, which is before the old card is removed.
  const id = document.activeElement?.closest<HTMLElement>('.board .ticket')?.dataset.card;
  useLayoutEffect(() => {
    if (id && document.activeElement === document.body) reveal('card', id)?.focus({ preventScroll: true });
  });
}

function moveFocus(event: KeyboardEvent): void {
  const move = FOCUS_KEYS[event.key];
  if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [...document.querySelectorAll<HTMLElement>('.group > summary, .group[open] .title')];
  const here = (event.target as HTMLElement).closest('.ticket')?.querySelector('.title') ?? event.target;
  stops[stops.indexOf(here as HTMLElement) + move]?.focus();
  event.preventDefault();
}
