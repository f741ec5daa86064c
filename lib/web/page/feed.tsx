import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Work } from '../../domain/job.ts';
import type { FeedPage } from '../feed.ts';
import { Empty, Icon, isAtEnd, LoadFailure } from './components.tsx';
import { FeedLines } from './feed-lines.tsx';
import { Offline, POLLED, useApi } from './use-api.ts';
import { type Connection, EVENTS_SHOWN, keyParameter, useFeed } from './use-feed.ts';

/** Where a reader is who has left the live end of the feed. New events do not move it. */
interface Place {
  /** Such as `before=41`. */
  query: string;
  /** What was on the screen. It stays there until the page has loaded. */
  previous: FeedPage;
  /** Where to scroll once the page has loaded. Null leaves the reader where they are. */
  scrollTo: 'start' | 'end' | null;
}

export function Feed(props: { subject: Pick<Work, 'key' | 'label'> | null; onClose?(): void }): VNode {
  const { subject, onClose } = props;
  const key = subject?.key ?? null;
  const stream = useFeed(key);
  const connection = useContext(Offline) ? 'lost' : stream.connection;
  const [place, setPlace] = useState<Place | null>(null);
  const path = place && `/activity/page?${place.query}&size=${EVENTS_SHOWN}${keyParameter(key)}`;
  const asked = useApi<FeedPage>(path, POLLED);
  const page = place ? (asked.data ?? place.previous) : stream.latest;
  const { events, hasEarlier, hasLater } = page;
  const [firstId = 0, lastId = 0] = [events[0]?.id, events.at(-1)?.id];

  const [lane, setLane] = useState<string | null>(null);
  const lanes = [...new Set([lane, ...events.map(({ activity }) => activity.lane)])].filter(Boolean).sort() as string[];
  const lines = useMemo(() => <FeedLines page={page} lanes={lanes} only={lane} />, [page, lane]);

  const scroller = useRef<HTMLDivElement>(null);
  const scroll = (to: 'start' | 'end'): void =>
    scroller.current?.scrollTo(0, to === 'start' ? 0 : scroller.current.scrollHeight);
  useLayoutEffect(() => {
    if (!place) scroll('end');
  }, [lines, place]);
  useLayoutEffect(() => {
    if (place?.scrollTo && asked.data) scroll(place.scrollTo);
  }, [place, asked.data !== undefined]);
  const goTo = (query: string, scrollTo: Place['scrollTo']): void => setPlace({ query, previous: page, scrollTo });
  function onScroll({ currentTarget }: { currentTarget: HTMLElement }): void {
    if (!place && !isAtEnd(currentTarget)) goTo(`after=${firstId - 1}`, null);
    else if (place && isAtEnd(currentTarget) && lastId === stream.latest.events.at(-1)?.id) setPlace(null);
  }

  return (
    <section class="feed panel" aria-label="Feed">
      <header>
        <h2>{subject?.label ?? 'All agents'}</h2>
        <span
          class="pill"
          data-tone={connection === 'lost' ? 'parked' : connection === 'live' && !place ? 'ready' : ''}
        >
          {connection === 'lost' ? 'not connected' : place ? 'earlier' : connection}
        </span>
        <span class="lanes">
          {lanes.map((name) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === lane}
              onClick={() => setLane(name === lane ? null : name)}
            >
              {name}
            </button>
          ))}
        </span>
        {subject && onClose && (
          <button type="button" class="button" onClick={onClose}>
            Show all
          </button>
        )}
      </header>
      {place?.scrollTo && !asked.data && <LoadFailure what="those events" of={asked} />}
      <div class="scroller" ref={scroller} onScroll={onScroll}>
        {hasEarlier && (
          <button type="button" class="button turn" onClick={() => goTo(`before=${firstId}`, 'end')}>
            Show earlier
          </button>
        )}
        {events.length > 0 ? lines : <NoEvents connection={connection} isEarlier={place !== null} />}
        {hasLater && (
          <button type="button" class="button turn" onClick={() => goTo(`after=${lastId}`, 'start')}>
            Show later
          </button>
        )}
      </div>
      {place && (
        <button type="button" class="button primary latest" onClick={() => setPlace(null)}>
          <Icon name="down" />
          Latest
        </button>
      )}
    </section>
  );
}

function NoEvents({ connection, isEarlier }: { connection: Connection; isEarlier: boolean }): VNode {
  if (isEarlier) return <Empty title="No longer kept">These events have been deleted to make room.</Empty>;
  if (connection === 'connecting') return <Empty title="One moment">Connecting to the feed.</Empty>;
  if (connection === 'lost') return <Empty title="Could not load the feed">The page keeps trying.</Empty>;
  return <Empty title="All quiet">What an agent says and does shows here as it happens.</Empty>;
}
