import type { VNode } from 'preact';
import type { Stats } from '../../report/stats.ts';
import { summaryOf, type Table, tablesOf } from '../../report/stats-tables.ts';
import { Link } from './components.tsx';
import { Snapshot } from './snapshot.tsx';

export function StatsTab({ now }: { now: number }): VNode {
  return (
    <Snapshot<Stats>
      title="Stats"
      path="/stats"
      spans={['7d', '30d', '90d', '52w']}
      firstSpan="30d"
      now={now}
      waitingFor="Reading the merged and closed pull requests."
    >
      {(stats) => <Figures stats={stats} />}
    </Snapshot>
  );
}

function Figures({ stats }: { stats: Stats }): VNode {
  const [lead, ...notes] = summaryOf(stats);
  return (
    <>
      <p class="lead">
        {lead} <span class="muted">{notes.join(' ')}</span>
      </p>
      {tablesOf(stats).map((table) => (
        <StatsTable key={table.title} {...table} />
      ))}
    </>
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
                  <td key={columns[index]} data-column={columns[index]}>
                    {url && index === 0 ? <Link to={url}>{cell}</Link> : cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
