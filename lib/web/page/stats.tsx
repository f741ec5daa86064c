import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Stats } from '../../report/stats.ts';
import { summaryOf, type Table, tablesOf } from '../../report/stats-tables.ts';
import { clock, Empty, Icon, Link, Problem, Spans } from './components.tsx';
import { useApi } from './use-api.ts';

const SPANS = ['7d', '30d', '90d', '52w'];

/** It costs GitHub requests, so it is not polled. */
export function StatsTab(): VNode {
  const [asked, setAsked] = useState({ since: '30d', round: 0 });
  const { data: stats, error } = useApi<Stats>(`/stats?since=${asked.since}&round=${asked.round}`);
  const ask = (since: string): void => setAsked({ since, round: asked.round + 1 });
  const [lead, ...notes] = stats ? summaryOf(stats) : [];
  return (
    <main class="report">
      <header>
        <h2>Stats</h2>
        {(stats || error) && (
          <button type="button" class="button" onClick={() => ask(asked.since)}>
            <Icon name="retry" />
            {stats ? `As of ${clock(stats.now)}: refresh` : 'Try again'}
          </button>
        )}
        <Spans spans={SPANS} chosen={asked.since} onChoose={ask} />
      </header>
      {error && <Problem text={error.message} />}
      {stats && (
        <p class="lead">
          {lead} <span class="muted">{notes.join(' ')}</span>
        </p>
      )}
      {stats && tablesOf(stats).map((table) => <StatsTable key={table.title} {...table} />)}
      {!stats && !error && <Empty title="One moment">Reading the merged and closed pull requests.</Empty>}
    </main>
  );
}

function StatsTable({ title, columns, rows }: Table): VNode {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <div class="panel figures">
        <table>
          <thead>
            <tr>
              {columns.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ cells, url }) => (
              <tr key={cells.join()}>
                {cells.map((cell, index) => (
                  <td key={columns[index]}>{url && index === 0 ? <Link to={url}>{cell}</Link> : cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
