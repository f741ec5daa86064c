import type { PanelRecords } from '../domain/panel.ts';
import { fact } from './facts.ts';
import type { Store } from './store.ts';

/** As many as a probe remembers. */
const KEPT = 500;

export const panelRecords = fact<PanelRecords>('panels');

export function recordPanel<Part extends keyof PanelRecords>(
  store: Store,
  part: Part,
  key: string,
  value: PanelRecords[Part][string],
): void {
  const records = panelRecords.read(store) ?? { shown: {}, failedAt: {} };
  const others = Object.entries(records[part]).filter(([other]) => other !== key);
  panelRecords.write(store, { ...records, [part]: Object.fromEntries([...others, [key, value]].slice(-KEPT)) });
}
