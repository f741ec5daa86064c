import { join } from 'node:path';
import Database from 'libsql';

/** Works on the store's file with none of the product's code, so nothing is migrated on the way. */
export function withDatabase<T>(stateDir: string, work: (db: Database.Database) => T) {
  const db = new Database(join(stateDir, 'store.db'));
  try {
    db.exec('PRAGMA busy_timeout = 30000');
    return work(db);
  } finally {
    db.close();
  }
}

export function select(stateDir: string, query: string): any[] {
  return withDatabase(stateDir, (db) => db.prepare(query).all());
}
