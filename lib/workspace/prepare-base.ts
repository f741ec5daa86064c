// Runs the set-up on the base, in a tree where no agent has been, and judges whether the result can be handed out.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import { messageOf } from '../domain/errors.ts';
import { type Installation, KEPT_MS, RETRY_MS } from '../plan/prepared.ts';
import { gigabytes } from '../plan/slots.ts';
import { oneLine } from '../text/format.ts';
import { DEPENDENCY_PATH } from './clean-tree.ts';
import { SET_UP_HOOKS_PATH } from './hooks.ts';
import { breakHardLinks, measure, whyNotMovable } from './movable.ts';
import { copyIn, type SetUp, setUp } from './set-up.ts';
import { type Watched, watchSetUp } from './watch-set-up.ts';
import type { Worktree } from './worktree.ts';

/** What package managers would put in the home folder, if not for the sandbox. */
const PACKAGES = '.git/packages';
const HOOKS = ['.git/hooks', `.git/${SET_UP_HOOKS_PATH}`];

export type Verdict = { lastsMs: number } & ({ installation: Installation } | { refusal: string });

export async function prepareBase(
  tree: Worktree,
  { checkout, settings }: Config,
  options: SetUp,
  roomBytes: number,
): Promise<Verdict> {
  const { dir } = tree;
  const refuse = (refusal: string, lastsMs = KEPT_MS): Verdict => ({ refusal, lastsMs });
  const copiedFiles = (): string => measure(dir, settings.LO_COPY_FILES).fingerprint;
  let watched: Watched = { inputs: null, made: [] };
  try {
    if (checkout) await copyIn(tree, checkout, settings.LO_COPY_FILES);
    const copied = copiedFiles();
    const install: SetUp['install'] = async (run) => {
      watched = await watchSetUp(dir, run);
    };
    await setUp(tree, { ...options, install, onStart() {} });
    if (copiedFiles() !== copied) return refuse('set-up changes a file of LO_COPY_FILES');

    const present = (paths: string[]): string[] => paths.filter((path) => existsSync(join(dir, path)));
    const dependencies = [...watched.made, ...present([PACKAGES])];
    if (dependencies.length === 0) return refuse('set-up installs nothing in the tree');
    const built = dependencies.find((path) => !DEPENDENCY_PATH.test(path));
    if (built) return refuse(`set-up makes ${built}, which may be built from the sources`);
    const paths = [...dependencies, ...present(HOOKS)];
    const problem = await whyNotMovable(dir, paths, await tree.head());
    if (problem) return refuse(problem);

    breakHardLinks(dir, paths);
    const { bytes, fingerprint } = measure(dir, paths);
    if (bytes <= roomBytes)
      return { installation: { paths, inputs: watched.inputs, bytes, fingerprint }, lastsMs: KEPT_MS };
    return refuse(`it needs ${gigabytes(bytes)}, and LO_WARM_GB and the disk leave ${gigabytes(roomBytes)}`, RETRY_MS);
  } catch (error) {
    options.signal.throwIfAborted();
    // Only the first line: the record is not redacted, and an installer's output may hold a token.
    const [first = ''] = messageOf(error).split(/ Its output ends:|\n/);
    return refuse(`the base could not be prepared. ${oneLine(first)}`, RETRY_MS);
  }
}
