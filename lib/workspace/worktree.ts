import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ServiceError } from '../domain/errors.ts';
import type { Clone } from './clone.ts';
import { copyTags } from './copy-refs.ts';
import { moveOntoForcePush } from './force-push.ts';
import { removeOtherHooks } from './hooks.ts';
import { tidyAfterSetUp } from './leftovers.ts';
import { collectLfsContent } from './lfs-store.ts';
import { keepLineEndings } from './line-endings.ts';
import { mergeKeepingWork, uncommitTo } from './merge.ts';
import { baseInPlaceOf } from './new-base.ts';
import { rewriteUnpushed, type UnpushedCommit, unpushedCommits } from './rewrite.ts';
import { allOrNothing, restoreSnapshot, saveSnapshot } from './snapshot.ts';
import { Submodules } from './submodules.ts';
import { trunkCommitOf, WorktreeReader } from './worktree-reader.ts';

/** The message under which an earlier release committed an interrupted agent's files. */
const OLD_SAVED_WORK = '^Save work in progress$';

/**
 * One branch's folder. It is a repository of its own that borrows the clone's objects: a linked worktree would share
 * the clone's refs and configuration, and so let one agent reach into another's.
 */
export class Worktree extends WorktreeReader {
  readonly submodules: Submodules;
  readonly #baseBranch: string;
  readonly #trunkBranch: string;

  constructor(dir: string, clone: Clone, baseBranch = clone.origin.base, trunkBranch = baseBranch) {
    super(dir, clone, baseBranch, trunkBranch);
    this.submodules = new Submodules(this.git, clone.origin.url, clone);
    this.#baseBranch = baseBranch;
    this.#trunkBranch = trunkBranch;
  }

  /** Makes it, or takes it up as the last job left it, and brings in what is new on GitHub. */
  async open(branch: string): Promise<{ tip: string }> {
    const { base, tip } = await this.#fetch(branch);
    await this.git.init();
    this.git.writeFile('objects/info/alternates', `${join(this.clone.git.gitDir, 'objects')}\n`);
    await this.recover();
    await this.#returnTo(branch);
    const hasOwnWork = await this.hasUnpushedWork();
    await this.git.run(['update-ref', this.base, base]);
    if (this.trunk !== this.base) await this.git.run(['update-ref', this.trunk, await trunkCommitOf(this)]);
    await copyTags(this.clone.git, this.git, `--merged=${base}`);
    if (hasOwnWork && (await this.#holdsOldSavedWork())) await this.uncommit(branch);
    await this.#follow(branch, tip, hasOwnWork);
    await this.submodules.follow();
    return { tip: tip ?? base };
  }

  /** Undoes the temporary changes of a job, even one that was killed. */
  async recover(): Promise<void> {
    this.git.removeStaleLocks();
    // In this order, because tidying writes the files that a copy of the agent's index names.
    await tidyAfterSetUp(this.git);
    removeOtherHooks(this.git);
    await collectLfsContent(this.git, this.clone.git);
    await restoreSnapshot(this.git, (tree) => this.submodules.reset(tree));
    await this.submodules.follow();
  }

  /** Whatever `work` does to the worktree is undone afterwards, or by the next job if this one is killed. */
  async temporarily<T>(branch: string, work: () => Promise<T>): Promise<T> {
    await saveSnapshot(this.git, branch);
    try {
      return await work();
    } finally {
      await this.recover();
    }
  }

  /** Puts exactly this commit in the worktree. Only for use inside `temporarily`. */
  async checkOut(commit: string): Promise<void> {
    await this.clone.lfs.downloadWhatIsThere(commit);
    await this.git.run(['checkout', '--quiet', '--force', '--detach', commit]);
    await this.git.run(['clean', '--quiet', '--force', '-d']);
    await this.submodules.reset('HEAD');
  }

  /** Replaces some files with the base's version of them. Only for use inside `temporarily`. */
  async takeFromBase(isWanted: (path: string) => boolean): Promise<void> {
    const { git, trunk: base, dir } = this;
    const present = await git.paths(['ls-files', '-z', '--cached', '--others', '--directory']);
    for (const path of present.filter(isWanted)) rmSync(join(dir, path), { recursive: true, force: true });
    const input = (await git.paths(['ls-tree', '-r', '-z', '--name-only', base])).filter(isWanted).join('\0');
    if (input) await git.run(['checkout', base, '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
  }

  /** Uncommitted work stays uncommitted. A conflict, with it or with a commit, is left for an agent to resolve. */
  async merge(
    commit: string,
    source = commit === this.base ? this.#baseBranch : 'what was pushed meanwhile',
  ): Promise<void> {
    await this.submodules.makeWayFor(commit);
    await mergeKeepingWork(this.git, await this.git.run(['rev-parse', commit]), `Merge ${source}`);
    await this.submodules.follow();
  }

  /** Merges the base in place of these commits of a lower layer, which the base may have in another form. */
  async mergeNewBase(lowerCommits: string[]): Promise<void> {
    await this.merge(await baseInPlaceOf(this.git, this.base, lowerCommits), this.#baseBranch);
  }

  /** It holds this commit of the base, and nothing that the base has dropped from the lower layer. */
  async isRebased(needed: string, [lastTaken = needed]: string[]): Promise<boolean> {
    const keepsDropped = (await this.holds('HEAD', lastTaken)) && !(await this.holds(this.base, lastTaken));
    return !keepsDropped && this.holds('HEAD', needed);
  }

  async commitNothing(message: string): Promise<void> {
    await this.git.run(['commit', '--quiet', '--allow-empty', '--message', message]);
  }

  /** Takes back the unpushed commits, and leaves their changes in the files. If they merged, so will the next commit. */
  async uncommit(branch: string): Promise<void> {
    await this.#returnTo(branch);
    await uncommitTo(this.git, (await this.#lastSeen(branch)) ?? this.base);
    await this.submodules.keep();
  }

  unpushed(): Promise<UnpushedCommit[]> {
    return unpushedCommits(this);
  }

  rewrite(messageFor: (commit: UnpushedCommit) => string, isSigned: boolean): Promise<Map<string, string>> {
    return rewriteUnpushed(this, messageFor, isSigned);
  }

  /** Goes back to a commit. Only for undoing what this very job did to an unchanged worktree. */
  async resetTo(before: string): Promise<void> {
    await this.git.run(['reset', '--quiet', '--hard', before]);
  }

  /** Pushes the branch, after taking in whatever a person pushed meanwhile. Null if that conflicts. */
  async push(branch: string, afterMerge?: () => Promise<unknown>): Promise<string | null> {
    for (const isLastTry of [false, false, true]) {
      if ((await this.conflicts()).length > 0) return null;
      const head = await this.head();
      await collectLfsContent(this.git, this.clone.git);
      if (await this.clone.push(head, branch, join(this.git.gitDir, 'objects'), await this.#lastSeen(branch))) {
        await this.#recordPush(branch, head);
        return head;
      }
      if (!isLastTry && !(await this.#mergePushed(branch))) return null;
      await afterMerge?.();
    }
    throw new Error(`${branch} kept moving on GitHub while it was being pushed`);
  }

  /** Removes it, unless it holds work that GitHub lacks. */
  async remove(): Promise<boolean> {
    if (existsSync(this.git.gitDir)) {
      await this.recover();
      if (await this.hasUnpushedWork(['--exclude=refs/tags/*', '--all'])) return false;
    }
    rmSync(this.dir, { recursive: true, force: true });
    return true;
  }

  /** `tip` is null if GitHub has no such branch. */
  async #fetch(branch: string): Promise<{ base: string; tip: string | null }> {
    const fetched = await this.clone.fetch(
      ...[...new Set([branch, this.#baseBranch, this.#trunkBranch])].filter((name) => name !== this.clone.origin.base),
    );
    const base = (await this.clone.tip(this.#baseBranch)) ?? fetched;
    const tip = await this.clone.tip(branch);
    await this.clone.mirrors.update(fetched);
    await this.clone.lfs.downloadWhatIsThere(base, tip ?? base);
    return { base, tip };
  }

  /** Not `open`, which may also bring in commits of the agent's that were never scanned. False if left unfinished. */
  async #mergePushed(branch: string): Promise<boolean> {
    const { base, tip } = await this.#fetch(branch);
    await this.git.run(['update-ref', this.base, base]);
    await this.#follow(branch, tip, true);
    await this.submodules.follow();
    return this.git.isAncestor(tip ?? base, 'HEAD');
  }

  /** Brings in the branch as GitHub has it, whether a person has added to it or rewritten it. */
  async #follow(branch: string, tip: string | null, hasOwnWork: boolean): Promise<void> {
    const { git, base } = this;
    const before = await this.#lastSeen(branch);
    // Deleting a branch closes its pull request, so the next probe starts no further job.
    if (before && !tip) throw new ServiceError('GitHub', 'temporary', `${branch} was deleted, and is not pushed again`);
    const after = tip ?? base;
    for (const commit of [after, base]) await keepLineEndings(git, commit);
    const bringIn = async (): Promise<void> => {
      if (tip) await this.#recordPush(branch, tip);
      if (hasOwnWork) await this.merge(after);
      else await git.run(['checkout', '--quiet', '--force', '-B', branch, after]);
    };
    if (!before || before === tip || !(await git.resolve('HEAD'))) return bringIn();
    // The branch and our record of GitHub move together. Otherwise a person's commits would pass for the agent's.
    await allOrNothing(git, async (snapshot) => {
      if (!hasOwnWork || (await git.isAncestor(before, after))) return bringIn();
      await this.#recordPush(branch, after);
      await moveOntoForcePush(git, snapshot, { before, after, base });
    });
  }

  async #holdsOldSavedWork(): Promise<boolean> {
    return (await this.git.run(['rev-list', '-1', `--grep=${OLD_SAVED_WORK}`, 'HEAD', '--not', '--remotes'])) !== '';
  }

  /** An agent may have checked out something else. What it committed in either place is kept. */
  async #returnTo(branch: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    if ((await this.git.currentBranch()) === branch || !(await this.git.resolve('HEAD'))) return;
    if ((await this.git.resolve(ref)) && (await this.wouldPush(['.'], [ref]))) await this.merge(ref);
    await this.git.run(['update-ref', ref, 'HEAD']);
    await this.git.run(['symbolic-ref', 'HEAD', ref]);
  }

  /** The branch's commit on GitHub when this worktree last fetched or pushed it. */
  #lastSeen(branch: string): Promise<string | null> {
    return this.git.resolve(`refs/remotes/origin/${branch}`);
  }

  async #recordPush(branch: string, commit: string): Promise<void> {
    await this.git.run(['update-ref', `refs/remotes/origin/${branch}`, commit]);
  }
}
