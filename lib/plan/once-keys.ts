// A `once` key belongs to one repository. These belong to the whole gate, since any repository may do their chores.

export const BROKEN = 'broken:';
export const WHICH_REPOSITORY = 'which-repository:';
const PAUSED = 'paused:';

export const pausedKey = (since: number): string => PAUSED + since;

export function isOfWholeGate(key: string): boolean {
  return key.startsWith(PAUSED) || isSentAtFirstProbe(key);
}

/** These alerts are about what holds now, so a gate sends them even at its first probe. */
export function isSentAtFirstProbe(key: string): boolean {
  return key.startsWith(BROKEN) || key.startsWith(WHICH_REPOSITORY);
}
