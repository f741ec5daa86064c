// How a damaged store is recognised, and where it goes.
import { renameSync, rmSync, type Stats, statSync } from 'node:fs';
import type Database from 'libsql';
import { messageOf } from '../domain/errors.ts';

/** SQLite checks its own structure, and not what is inside a value. */
const JSON_COLUMNS = {
  facts: ['value'],
  locks: ['process'],
  records: ['record'],
  results: ['job', 'value'],
  jobs: ['job', 'process'],
  activity: ['activity'],
  checks: ['result'],
};

/** Damage that SQLite itself does not report as an error. */
export class Damage extends Error {}

export const damagedFile = (file: string): string => `${file}.damaged`;

export function isDamage(error: unknown): boolean {
  return error instanceof Damage || /^SQLITE_(CORRUPT|NOTADB)/.test((error as { code?: string }).code ?? '');
}

/** SQLite takes a file of up to one byte for a new database. One that is really new has never been written. */
export function wasEmptied({ size, mtimeMs, birthtimeMs }: Stats): boolean {
  return size <= 1 && mtimeMs > birthtimeMs;
}

export const isMissingTable = (error: unknown): boolean => messageOf(error).startsWith('no such table');

/** Reads the whole store, and throws if any of it is damaged. */
export function assertSound(db: Database.Database): void {
  const [first] = db.prepare('PRAGMA integrity_check(1)').all() as { integrity_check: string }[];
  if (first?.integrity_check !== 'ok') throw new Damage(first?.integrity_check);
  for (const [table, columns] of Object.entries(JSON_COLUMNS)) {
    const isValid = columns.map((column) => `json_valid(${column})`).join(' AND ');
    const broken = db.prepare(`SELECT 1 FROM ${table} WHERE NOT (${isValid}) LIMIT 1`).all();
    if (broken.length > 0) throw new Damage(`a row of "${table}" cannot be read`);
  }
}

/** Returns what to tell the user, or null if another process has replaced the file already. Only the latest is kept. */
export function setAside(file: string, inode: number | undefined, cause: unknown): string | null {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.ino !== inode) return null;
  if (stats.size === 0) rmSync(file, { force: true });
  else renameSync(file, damagedFile(file));
  const where = stats.size === 0 ? '' : `, and was set aside as ${damagedFile(file)}`;
  const lost =
    "All work is kept. These were lost: the agents' memory, the record of spend, pauses, MCP tokens and waiting tasks";
  return `the store was damaged (${messageOf(cause)})${where}. A new one is in use. ${lost}`;
}
