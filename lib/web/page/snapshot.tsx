// The report and the stats cost requests to GitHub, so they are not polled. Each says when it was made.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { duration } from '../../text/format.ts';
import { Empty, Icon, LoadFailure } from './components.tsx';
import { localTime } from './time.ts';
import { useApi } from './use-api.ts';

/** The gate waits 10 seconds for GitHub, and then answers with what it has. */
const LIMIT_MS = 20_000;
/** Below this, its age is not worth showing. */
const FRESH_MS = 120_000;

interface Props<T> {
  title: string;
  path: string;
  /** How far back the reader may look, and the first choice. */
  spans: string[];
  firstSpan: string;
  now: number;
  /** What the gate does while the reader waits. */
  waitingFor: string;
  children(data: T): ComponentChildren;
}

export function Snapshot<T extends { now: number }>(props: Props<T>): VNode {
  const { title, path, spans, firstSpan, now, waitingFor, children } = props;
  const [since, setSince] = useState(firstSpan);
  const answer = useApi<T>(`${path}?since=${since}`, { limitMs: LIMIT_MS });
  const { data, isLoading, reload } = answer;
  return (
    <main class="report">
      <header>
        <h2>{title}</h2>
        {data && (
          <span class="muted">
            Made at {localTime(data.now)}
            {now - data.now >= FRESH_MS && `, ${duration(now - data.now)} ago`}
          </span>
        )}
        {data && (
          <button type="button" class="button" aria-busy={isLoading} onClick={() => isLoading || reload()}>
            <Icon name="retry" />
            {isLoading ? 'Refreshing' : 'Refresh'}
          </button>
        )}
        <span class="spans">
          {spans.map((span) => (
            <button key={span} type="button" aria-pressed={span === since} onClick={() => setSince(span)}>
              {span}
            </button>
          ))}
        </span>
      </header>
      <LoadFailure what={`the ${title.toLowerCase()}`} of={answer} />
      {data ? children(data) : isLoading && <Empty title="One moment">{waitingFor}</Empty>}
    </main>
  );
}
