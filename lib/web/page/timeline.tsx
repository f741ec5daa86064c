import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { labelOf } from '../../plan/actions.ts';
import { dollars, duration } from '../../text/format.ts';
import type { Bar } from '../timeline.ts';
import type { TicketSelection } from './board.tsx';
import { cardIdOf } from './card-id.ts';
import { LoadFailure } from './components.tsx';
import { clock, withLocalTimes } from './time.ts';
import { type ApiState, Offline } from './use-api.ts';

const TICK_SECONDS = [5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 14_400, 21_600];
/** As many as fit a narrow window. */
const MAX_TICKS = 5;
/** As a fraction of the axis. A label any further right would be cut off. */
const MAX_LABEL_POSITION = 0.95;
/** So that the first seconds of a night do not fill the whole width. */
const MIN_SPAN_MS = 20_000;

/** A row for each ticket and a bar for each job, from the first start to the last end. */
export function Timeline(props: { jobs: ApiState<Bar[]>; now: number } & TicketSelection): VNode | null {
  const { jobs, now, selected, select } = props;
  const isOffline = useContext(Offline);
  const bars = jobs.data ?? [];
  const failure = <LoadFailure what="the timeline" of={jobs} />;
  const from = bars[0]?.startedAt;
  if (from === undefined) return jobs.error ? <section class="timeline panel">{failure}</section> : null;
  const endOf = (bar: Bar): number => bar.endedAt ?? Math.max(now, bar.startedAt);
  const span = Math.max(MIN_SPAN_MS, ...bars.map((bar) => endOf(bar) - from));
  const share = (ms: number): string => `${(ms / span) * 100}%`;
  const tickets = [...new Map(bars.map((bar) => [cardIdOf(bar), bar])).values()];
  const gap = 1_000 * (TICK_SECONDS.find((seconds) => span / (seconds * 1_000) <= MAX_TICKS) ?? 86_400);
  const ticks = Array.from({ length: MAX_TICKS }, (_, index) => (Math.floor(from / gap) + index + 1) * gap);

  function describe(bar: Bar): string {
    const outcome = [bar.outcome ?? 'running', bar.error].filter(Boolean).join(': ');
    const where = bar.machine ? `, on ${bar.machine}` : '';
    return `${bar.task}${where}, ${duration(endOf(bar) - bar.startedAt)}, ${dollars(bar.costUsd)}, ${withLocalTimes(outcome)}`;
  }

  return (
    <section class="timeline panel" aria-label="Timeline">
      <header>
        <h2>Timeline</h2>
        {[...new Set(bars.map(({ kind }) => kind))].map((kind) => (
          <span key={kind} class="legend" data-kind={kind}>
            {kind}
          </span>
        ))}
      </header>
      {!isOffline && failure}
      <div class="scroller">
        {tickets.map((ticket) => (
          <div key={cardIdOf(ticket)} class="row">
            <button
              type="button"
              title={labelOf(ticket)}
              aria-pressed={ticket.key === selected}
              onClick={() => select(ticket.key === selected ? null : ticket)}
            >
              {labelOf(ticket)}
            </button>
            <div class="track">
              {bars
                .filter((bar) => cardIdOf(bar) === cardIdOf(ticket))
                .map((bar) => (
                  <span
                    key={bar.id}
                    class="bar"
                    role="img"
                    title={describe(bar)}
                    data-kind={bar.kind}
                    data-outcome={bar.outcome ?? 'running'}
                    style={{ left: share(bar.startedAt - from), width: share(endOf(bar) - bar.startedAt) }}
                  />
                ))}
            </div>
          </div>
        ))}
      </div>
      <div class="axis" aria-hidden="true">
        {ticks
          .filter((at) => at < from + span * MAX_LABEL_POSITION)
          .map((at) => (
            <time key={at} style={{ left: share(at - from) }}>
              {clock(at, gap < 60_000 ? 'medium' : 'short')}
            </time>
          ))}
      </div>
    </section>
  );
}
