// The sentences and tables of `stats`, which the terminal and the page share.
import { nameOf } from '../plan/actions.ts';
import { type CostedPull, type Totals, totalsOf } from '../plan/stats.ts';
import { count, dollars, duration } from '../text/format.ts';
import type { Stats } from './stats.ts';

export interface Table {
  title: string;
  columns: string[];
  /** `url` belongs to the first cell. */
  rows: { cells: string[]; url?: string }[];
}

const UNKNOWN = '–';
const FIGURES = ['Comments', 'Cost', "Agents' time", 'To ready', 'To merge'];

const shown = (amount: number | null, format: (amount: number) => string): string =>
  amount === null ? UNKNOWN : format(amount);

export function summaryOf({ untouched, reworked, closed, spentUsd, pulls, repositories = [] }: Stats): string[] {
  const merged = untouched + reworked;
  const outcomes = `Of ${count(pulls.length, 'pull request')}: ${untouched} merged untouched, ${reworked} merged after rework, ${closed} closed unmerged.`;
  const share = merged > 0 ? `, which is ${dollars(spentUsd / merged)} for each merged pull request` : '';
  const unknown = pulls.filter(({ costUsd }) => costUsd === null).length;
  return [
    pulls.length > 0 ? outcomes : 'No pull request was merged or closed.',
    `All work in this period, unfinished work too, cost ${dollars(spentUsd)}${share}.`,
    ...(unknown > 0 ? [`This machine has no record of the cost of ${count(unknown, 'pull request')}.`] : []),
    ...repositories.flatMap(({ name, problem }) =>
      problem ? `The pull requests of ${name} are not counted: ${problem}` : [],
    ),
  ];
}

/** A table without rows is left out. */
export function tablesOf(stats: Stats): Table[] {
  const { pulls, byModel, stopped, repositories = [] } = stats;
  const models = byModel.map((totals) => totalsRow(totals.model ?? 'unknown', totals));
  const tables: Table[] = [
    {
      title: 'By repository, with the mean for a merged pull request',
      columns: ['Repository', 'Untouched', 'Reworked', 'Closed', ...FIGURES],
      rows: repositories.filter(({ problem }) => !problem).map((totals) => totalsRow(totals.name, totals)),
    },
    {
      title: 'By model, with the mean for a merged pull request',
      columns: ['Model', 'Untouched', 'Reworked', 'Closed', ...FIGURES],
      rows: models.length > 1 ? [...models, totalsRow('all', stats)] : models,
    },
    {
      title: 'Merged',
      columns: ['Pull request', 'Model', ...FIGURES, 'Rework'],
      rows: pulls.filter(({ outcome }) => outcome !== 'closed').map(mergedRow),
    },
    {
      title: 'Where the other work stopped',
      columns: ['State', 'Where', 'Count', 'Which'],
      rows: stopped.map(({ state, where, labels }) => ({
        cells: [state, where, `${labels.length}`, labels.join(', ')],
      })),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

function figures({ comments, costUsd, agentMs, toReadyMs, toMergeMs }: Totals['perMerged']): string[] {
  const times = [agentMs, toReadyMs, toMergeMs].map((ms) => shown(ms, duration));
  return [shown(comments, (amount) => `${Number(amount.toFixed(1))}`), shown(costUsd, dollars), ...times];
}

function totalsRow(name: string, { untouched, reworked, closed, perMerged }: Totals): Table['rows'][number] {
  return { cells: [name, ...[untouched, reworked, closed].map(String), ...figures(perMerged)] };
}

function mergedRow(pull: CostedPull): Table['rows'][number] {
  const { model, reason, url } = pull;
  return {
    url,
    cells: [nameOf(pull), model ?? 'unknown', ...figures(totalsOf([pull]).perMerged), reason ?? 'none'],
  };
}
