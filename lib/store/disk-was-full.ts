// When the disk was last found full. It is the time of an empty file, which needs no room, unlike a fact in the store.
import { statSync, writeFileSync } from 'node:fs';
import { layoutOf } from '../config/layout.ts';

export function noteFullDisk(stateDir: string): void {
  try {
    writeFileSync(layoutOf(stateDir).diskWasFull, '');
  } catch {
    // Not even that fits. At worst, a worker that dies now counts as an ordinary crash.
  }
}

export function wasDiskFullSince(stateDir: string, time: number): boolean {
  return (statSync(layoutOf(stateDir).diskWasFull, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= time;
}
