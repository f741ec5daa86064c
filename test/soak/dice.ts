import { createHash } from 'node:crypto';

/** Returns the next number of a series, from 0 up to 1. */
export type Dice = () => number;

/** Each purpose has a series of its own, so that a seed's tickets and comments do not depend on timing. */
export function diceFor(seed: number, purpose: string): Dice {
  let throws = 0;
  return () => createHash('sha256').update(`${seed} ${purpose} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
}

export function pick<T>(dice: Dice, choices: readonly T[]): T {
  return choices[Math.floor(dice() * choices.length)] as T;
}
