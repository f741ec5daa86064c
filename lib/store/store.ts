import { closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { messageOf } from '../domain/errors.ts';
import { MIGRATIONS } from './migrations.ts';

/** Writes take milliseconds, so this is only ever reached on a machine that has all but stopped. */
const BUSY_TIMEOUT_MS = 30_000;

type Value = string | number | null;

export function storeFile(stateDir: string): string {
  return join(stateDir, 'store.db');
}

/** The SQLite file that the gate, the workers and the CLI share. */
export class Store {
  readonly #file: string;
  #db!: Database.Database;
  #inode: number | undefined;
  #statements = new Map<string, Database.Statement<Value[][]>>();
  /** Called when the file was deleted or swapped, so that this process can tell the new one that it exists. */
  onReplaced: () => void = () => {};

  private constructor(file: string) {
    this.#file = file;
    this.#connect();
  }

  static open(stateDir: string): Store {
    return new Store(storeFile(stateDir));
  }

  /** For commands that only look: where there is no store, they get an empty one and leave nothing behind. */
  static peek(stateDir: string): Store {
    return new Store(existsSync(storeFile(stateDir)) ? storeFile(stateDir) : ':memory:');
  }

  /** Every query does this by itself. */
  followFile(): void {
    if (this.#inode === undefined || this.#db.inTransaction) return;
    if (statSync(this.#file, { throwIfNoEntry: false })?.ino === this.#inode) return;
    this.#connect();
    this.onReplaced();
  }

  #connect(): void {
    this.#db?.close();
    this.#statements.clear();
    if (this.#file !== ':memory:') {
      mkdirSync(join(this.#file, '..'), { recursive: true, mode: 0o700 });
      // Closing a second handle would drop this process's locks on the file, so one that exists is left alone.
      if (!existsSync(this.#file)) closeSync(openSync(this.#file, 'a', 0o600));
      this.#inode = statSync(this.#file).ino;
    }
    // Not WAL: its side files would outlive a deleted store and be read as part of the next one. The journal is
    // emptied and not removed, because the sandbox cannot hide a file that comes and goes.
    this.#db = new Database(this.#file);
    try {
      this.#db.exec(
        `PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = NORMAL; PRAGMA journal_mode = TRUNCATE`,
      );
      if (this.#version() !== MIGRATIONS.length) this.transaction(() => this.#migrate());
    } catch (error) {
      throw new Error(`Cannot open ${this.#file}: ${messageOf(error)}. Moving it away costs only the agents' memory`);
    }
  }

  #version(): number {
    return this.all<{ user_version: number }>('PRAGMA user_version')[0]?.user_version ?? 0;
  }

  #migrate(): void {
    const version = this.#version();
    if (version > MIGRATIONS.length)
      throw new Error(`a later release wrote it (format ${version}), so upgrade this one`);
    for (const step of MIGRATIONS.slice(version)) this.#db.exec(step);
    this.#db.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  }

  #prepare(sql: string): Database.Statement<Value[][]> {
    this.followFile();
    const statement = this.#statements.get(sql) ?? this.#db.prepare<Value[][]>(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#prepare(sql).all(values) as Row[];
  }

  /** Returns the number of rows that changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#prepare(sql).run(values).changes;
  }

  transaction<T>(work: () => T): T {
    this.followFile();
    return this.#db.inTransaction ? work() : this.#db.transaction(work).immediate();
  }

  close(): void {
    this.#db.close();
  }
}
