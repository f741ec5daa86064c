import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { StoreFile, type Value } from './store-file.ts';

export function storeFile(stateDir: string): string {
  return join(stateDir, 'store.db');
}

/** SQL for the scope of a stored key: `@owner/name key` has one, and a key of the first repository has none. */
export const scopeIn = (column: string): string =>
  `iif(${column} GLOB '@*', substr(${column}, 2, instr(${column}, ' ') - 2), '')`;

/** SQL for a stored key without its scope. */
export const unscoped = (column: string): string =>
  `iif(${column} GLOB '@*', substr(${column}, instr(${column}, ' ') + 1), ${column})`;

/** The store, as one repository sees it. What belongs to a repository is filed under `scoped` keys, and the rest is shared. */
export class Store {
  /** See `Config.scope`. */
  readonly scope: string;
  readonly #file: StoreFile;

  private constructor(file: StoreFile, scope = '') {
    this.#file = file;
    this.scope = scope;
  }

  static open(stateDir: string): Store {
    return new Store(new StoreFile(stateDir, storeFile(stateDir)));
  }

  /** For commands that only look: where there is no store, they get an empty one and leave nothing behind. */
  static peek(stateDir: string): Store {
    return new Store(new StoreFile(stateDir, existsSync(storeFile(stateDir)) ? storeFile(stateDir) : ':memory:'));
  }

  /** The same store, for another repository. */
  of({ scope }: { scope?: string }): Store {
    return new Store(this.#file, scope);
  }

  scoped(key: string): string {
    return this.scope ? `@${this.scope} ${key}` : key;
  }

  get stateDir(): string {
    return this.#file.stateDir;
  }

  set onReplaced(callback: () => void) {
    this.#file.onReplaced = callback;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#file.all(sql, ...values);
  }

  /** Returns the number of rows that changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#file.run(sql, ...values);
  }

  transaction<T>(work: () => T): T {
    return this.#file.transaction(work);
  }

  verify(): void {
    this.#file.verify();
  }

  close(): void {
    this.#file.close();
  }
}
