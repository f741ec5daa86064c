import type { TreeResult } from '../domain/proof.ts';
import type { Store } from './store.ts';

export function checkResult(store: Store, key: string): TreeResult | undefined {
  const [row] = store.all<{ result: string }>('SELECT result FROM checks WHERE key = ?', store.scoped(key));
  return row && JSON.parse(row.result);
}

export function saveCheckResult(store: Store, key: string, result: TreeResult): void {
  store.run('INSERT OR REPLACE INTO checks VALUES (?, ?, ?)', store.scoped(key), JSON.stringify(result), Date.now());
}
