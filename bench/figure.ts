/** One row of the benchmark. */
export interface Figure {
  measure: string;
  value: number;
  unit: string;
  target: string;
  isMet: boolean;
  /** The measurements behind a ratio or a median. */
  detail?: string;
}

type Result = Pick<Figure, 'value' | 'unit' | 'target' | 'isMet'>;

export function atMost(limit: number, value: number, unit = ''): Result {
  return { value, unit, target: `at most ${limit}${unit}`, isMet: value <= limit };
}

export function atLeast(limit: number, value: number, unit = ''): Result {
  return { value, unit, target: `at least ${limit}${unit}`, isMet: value >= limit };
}

export function under(limit: number, value: number, unit = ''): Result {
  return { value, unit, target: `under ${limit}${unit}`, isMet: value < limit };
}

/** A figure that is shown, and has no target. */
export function reported(value: number, unit = ''): Result {
  return { value, unit, target: 'none', isMet: true };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export const rounded = (value: number): number => Number(value.toPrecision(3));
export const ms = (value: number): string => `${rounded(value)} ms`;
export const seconds = (millis: number): string => `${rounded(millis / 1000)} s`;
export const mib = (bytes: number): string => `${rounded(bytes / 2 ** 20)} MiB`;

export function markdownTable(figures: Figure[]): string {
  const rows = figures.map(({ measure, value, unit, target, isMet, detail = '' }) => {
    return [measure, `${rounded(value)}${unit}`, isMet ? target : `${target}: **missed**`, detail];
  });
  const head = ['Measure', 'Result', 'Target', 'From'];
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
