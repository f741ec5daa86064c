import { ServiceError } from '../../../lib/domain/errors.ts';
import type { Night } from '../night.ts';

/**
 * The gate or one worker, as the twins see it. `wait` lets people and the other processes act. The twins wait before
 * a pull request is read, during an agent's turn, and after a write. So nothing happens between a fresh reading and the
 * next write, and a write that the truth forbids is the product's fault, not a race that nobody could win.
 */
export function callerOf(night: Night, wait: () => Promise<void>, job?, isOnGitHub = true) {
  const fail = () => Promise.reject(new ServiceError('GitHub', 'temporary', 'HTTP 502'));
  async function read<T>(effect: () => T) {
    if (isOnGitHub && night.isGone) throw new ServiceError('GitHub', 'refused', 'Not Found');
    return night.hasOutage || night.mishap(0.01) ? fail() : effect();
  }
  return {
    job,
    wait,
    read,
    async write<T>(effect: () => T) {
      const value = await read(effect);
      await wait();
      // The write took effect, and its response is lost.
      return night.mishap(0.03) ? fail() : value;
    },
  };
}

export type Caller = ReturnType<typeof callerOf>;
