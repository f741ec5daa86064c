import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Work } from '../../domain/job.ts';
import type { FeedEvent } from '../feed.ts';
import { Empty, Icon } from './components.tsx';
import { FeedLines } from './feed-lines.tsx';
import { useApi } from './use-api.ts';
import { EVENTS_SHOWN, feedQuery, useFeed } from './use-feed.ts';

/** Within this distance of the end, the feed scrolls to new events by itself. */
const FOLLOW_PX = 40;
const NONE: FeedEvent[] = [];

export function Feed(props: { subject: Pick<Work, 'key' | 'label'> | null; onClose?(): void }): VNode {
  const { subject, onClose } = props;
  const key = subject?.key ?? null;
  const { events: latest, isLive } = useFeed(key);
  const [before, setBefore] = useState<number | null>(null);
  const earlier = useApi<FeedEvent[]>(before === null ? null : `/activity?${feedQuery(key)}&before=${before}`);
  const events = before === null ? latest : (earlier.data ?? NONE);
  const [lane, setLane] = useState<string | null>(null);
  const lanes = [...new Set([lane, ...events.map(({ activity }) => activity.lane)])].filter(Boolean).sort() as string[];
  const lines = useMemo(() => <FeedLines events={events} lanes={lanes} only={lane} />, [events, lane]);

  const scroller = useRef<HTMLDivElement>(null);
  const [isFollowing, setFollowing] = useState(true);
  useLayoutEffect(() => {
    if (isFollowing) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }, [lines, isFollowing]);
  const onScroll = ({ currentTarget: box }: { currentTarget: HTMLElement }): void =>
    setFollowing(box.scrollHeight - box.scrollTop - box.clientHeight < FOLLOW_PX);
  const goTo = (id: number | null): void => {
    setBefore(id);
    setFollowing(true);
  };

  return (
    <section class="feed panel" aria-label="Feed">
      <header>
        <h2>{subject?.label ?? 'All agents'}</h2>
        <span class="pill" data-tone={isLive && before === null ? 'ready' : 'queued'}>
          {before !== null ? 'earlier' : isLive ? 'live' : 'connecting'}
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
      <div class="scroller" ref={scroller} onScroll={onScroll}>
        {events.length === EVENTS_SHOWN && (
          <button type="button" class="button earlier" onClick={() => goTo(events[0]?.id ?? null)}>
            Show earlier
          </button>
        )}
        {events.length > 0 ? (
          lines
        ) : (
          <Empty title="All quiet">What an agent says and does shows here as it happens.</Empty>
        )}
      </div>
      {(!isFollowing || before !== null) && (
        <button type="button" class="button primary latest" onClick={() => goTo(null)}>
          <Icon name="down" />
          Latest
        </button>
      )}
    </section>
  );
}
