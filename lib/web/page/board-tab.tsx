import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Status } from '../../loop/status.ts';
import type { Bar } from '../timeline.ts';
import { Board, type TicketSelection } from './board.tsx';
import { Banner } from './components.tsx';
import { Feed } from './feed.tsx';
import { Gauges } from './gauges.tsx';
import { hashOf } from './route.ts';
import { Timeline } from './timeline.tsx';
import { POLLED, useApi } from './use-api.ts';

/** `opened` is a ticket's label or key, from the URL. */
export function BoardTab({ status, opened }: { status: Status; opened: string | undefined }): VNode {
  const jobs = useApi<Bar[]>('/jobs', POLLED);
  // A ticket that has left the board may still be in the timeline.
  const known = [...status.items, ...(jobs.data ?? [])];
  const find = (name: string | undefined) => known.find(({ key, label }) => name === key || name === label);
  const subject = find(opened) ?? null;
  const selection: TicketSelection = {
    selected: subject?.key ?? null,
    select: (next) => open(next ? (find(next.label)?.key === next.key ? next.label : next.key) : undefined),
  };
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent): void => {
      if (key === 'Escape' && !document.querySelector('dialog[open]')) open(undefined);
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <>
      {opened && !subject && !jobs.isLoading && (
        <Banner text={`The link is to ${opened}, which is not on the board.`}>
          <a class="button" href={hashOf('board')}>
            Dismiss
          </a>
        </Banner>
      )}
      <main class="board-tab">
        <Gauges status={status} />
        <Board status={status} {...selection} />
        <Timeline jobs={jobs} now={status.now} {...selection} />
        <Feed key={subject?.key} subject={subject} onClose={() => open(undefined)} />
      </main>
    </>
  );
}

function open(name: string | undefined): void {
  location.hash = hashOf('board', name);
}
