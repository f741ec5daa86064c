import { runSync } from '../../lib/machine/run.ts';

/** Tests that need git-lfs are skipped without it, except in CI, where a skip would hide them. */
export const canTestLfs: boolean = process.env.CI === 'true' || runSync(['git', 'lfs', 'version']).ok;

if (!canTestLfs) console.warn('git-lfs was not found: the tests of Git LFS are skipped.');
