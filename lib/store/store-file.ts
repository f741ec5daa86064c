import { closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import Database from 'libsql';
import { messageOf } from '../domain/errors.ts';
import { assertSound, Damage, isDamage, isMissingTable, setAside, wasEmptied } from './damage.ts';
import { MIGRATIONS } from './migrations.ts';

/** Writes take milliseconds, so this is only ever reached on a machine that has all but stopped. */
const BUSY_TIMEOUT_MS = 30_000;

/** The fact in which a new store says what became of the damaged one before it. */
export const SET_ASIDE = 'store-set-aside';

export type Value = string | number | null;

/** The SQLite file that the gate, the workers and the CLI share. Whichever finds it damaged sets it aside. */
export class StoreFile {
  readonly stateDir: string;
  readonly #file: string;
  #db!: Database.Database;
  #inode: number | undefined;
  /** False while the file cannot be opened, for example on a full disk. Every query then tries again. */
  #isConnected = false;
  #statements = new Map<string, Database.Statement<Value[][]>>();
  /** Called when the file was deleted, swapped or set aside, so that this process can tell the new one that it exists. */
  onReplaced: () => void = () => {};

  constructor(stateDir: string, file: string) {
    this.stateDir = stateDir;
    this.#file = file;
    this.#connect();
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#withSoundFile(() => this.#prepare(sql).all(values) as Row[]);
  }

  /** Returns the number of rows that changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#withSoundFile(() => this.#prepare(sql).run(values).changes);
  }

  transaction<T>(work: () => T): T {
    return this.#withSoundFile(() => (this.#db.inTransaction ? work() : this.#atomically(work)));
  }

  /** Looks for the damage that a query does not notice. It reads the whole file. */
  verify(): void {
    this.#withSoundFile(() => assertSound(this.#db));
  }

  close(): void {
    this.#db.close();
  }

  /** Follows a file that was replaced. Work that finds the file damaged is done again on a new one. */
  #withSoundFile<T>(work: () => T): T {
    if (this.#file === ':memory:' || (this.#isConnected && this.#db.inTransaction)) return work();
    if (!this.#isConnected || statSync(this.#file, { throwIfNoEntry: false })?.ino !== this.#inode) this.#reconnect();
    try {
      return work();
    } catch (error) {
      if (!isDamage(error) && !isMissingTable(error)) throw error;
      // In another format, a table may be missing by right. Connecting again migrates that store, or refuses it.
      this.#reconnect(isDamage(error) || this.#version() === MIGRATIONS.length ? error : undefined);
      return work();
    }
  }

  #reconnect(damage?: unknown): void {
    this.#connect(damage);
    this.onReplaced();
  }

  #connect(damage?: unknown): void {
    this.#isConnected = false;
    const text = damage ? setAside(this.#file, this.#inode, damage) : null;
    try {
      this.#openFile();
    } catch (error) {
      if (damage || !isDamage(error)) throw new Error(`Cannot open ${this.#file}: ${messageOf(error)}`);
      this.#connect(error);
      return;
    }
    this.#isConnected = true;
    if (text)
      this.run('INSERT OR REPLACE INTO facts VALUES (?, ?)', SET_ASIDE, JSON.stringify({ at: Date.now(), text }));
  }

  #openFile(): void {
    this.#db?.close();
    this.#statements.clear();
    if (this.#file !== ':memory:') {
      mkdirSync(this.stateDir, { recursive: true, mode: 0o700 });
      // Closing a second handle would drop this process's locks on the file, so one that exists is left alone.
      const isNew = !existsSync(this.#file);
      if (isNew) closeSync(openSync(this.#file, 'a', 0o600));
      const stats = statSync(this.#file);
      this.#inode = stats.ino;
      // Some file systems keep no time of birth, and there a new file looks emptied too.
      if (!isNew && wasEmptied(stats)) throw new Damage('its file was emptied');
    }
    // Not WAL: its side files would outlive a deleted store and be read as part of the next one. The journal is
    // emptied and not removed, because the sandbox cannot hide a file that comes and goes.
    this.#db = new Database(this.#file);
    this.#db.exec(
      `PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = NORMAL; PRAGMA journal_mode = TRUNCATE`,
    );
    if (this.#version() !== MIGRATIONS.length) this.#atomically(() => this.#migrate());
  }

  #version(): number {
    return (this.#prepare('PRAGMA user_version').all([]) as { user_version: number }[])[0]?.user_version ?? 0;
  }

  #migrate(): void {
    const version = this.#version();
    if (version > MIGRATIONS.length) {
      const wayOut = "If you move it away, you lose only the agents' memory";
      throw new Error(`a later release wrote it (format ${version}), so upgrade this one. ${wayOut}`);
    }
    for (const step of MIGRATIONS.slice(version)) this.#db.exec(step);
    this.#db.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  }

  #prepare(sql: string): Database.Statement<Value[][]> {
    const statement = this.#statements.get(sql) ?? this.#db.prepare<Value[][]>(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  /** Not libsql's own: on a full disk SQLite has rolled back already, and libsql reports only that its rollback failed. */
  #atomically<T>(work: () => T): T {
    this.#db.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.#db.exec('COMMIT');
      return result;
    } finally {
      if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
    }
  }
}
