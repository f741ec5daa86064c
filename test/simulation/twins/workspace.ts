import { RULES, TRIAL } from '../../../lib/plan/actions.ts';
import { searchTogether } from '../../../lib/plan/trial-search.ts';
import type { Night } from '../night.ts';
import { checkPush, checkRemoval } from '../promises.ts';
import { checkUpdate } from '../stacks.ts';
import type { Caller } from './caller.ts';

export function workspaceTwin(night: Night, caller: Caller) {
  const clone = {
    async fetch() {
      await caller.wait();
      return caller.read(() => night.commit([], { base: night.baseMoves }));
    },
    tip: async (branch) => (night.branches.get(branch)?.isDeleted ? null : night.branches.get(branch)?.tip),
    messageOf: async (commit) => [...night.branches.values()].find(({ tip }) => tip === commit).message,
    origin: { committer: { name: 'Me', email: 'me@example.com' } },
    branches: () => caller.read(() => [...night.branches.keys()]),
    sample: async () => ({ commits: [], files: {} }),
    emptyCommit: async (tip, { message }) => ({ tip: night.commit([tip, tip], { held: tip }), message }),
    push: (commit, branch) => caller.read(() => night.branches.set(branch, commit)),
  };
  async function remove(folder) {
    const { branch, head, pushed } = night.worktrees.get(folder);
    const pull = night.pulls.find((one) => one.branch === branch);
    // Those are on the base, and last for one job.
    if (folder !== RULES.key && folder !== TRIAL.key) checkRemoval(night, pull);
    return head === pushed && night.worktrees.delete(folder);
  }
  return {
    clone,
    remove,
    prepare: async () => {},
    connectHooks() {},
    worktree: (folder, base) => worktreeTwin(night, caller, folder, base),
  };
}

export function proverTwin(night: Night, { wait }: Caller, signal: AbortSignal) {
  return {
    async scan({ folder }) {
      const { hasSecret } = night.commits.get(night.worktrees.get(folder).head);
      return hasSecret ? [{ file: 'key.pem', line: 1, problem: 'a key', mayBeAllowed: true }] : [];
    },
    async prove(_worktree, commit) {
      await wait();
      const state = night.commits.get(commit).failsCheck ? 'failed' : 'passed';
      return { check: { command: 'test', state }, withoutChange: { state: 'no-test-changed' } };
    },
    async tryTogether(_worktree, { base, pulls }) {
      const search = searchTogether(pulls, true);
      let step = search.next();
      while (!step.done) {
        await wait();
        signal.throwIfAborted();
        const { action, prs } = step.value;
        const fails = pulls.some(({ pr, head }) => prs.includes(pr) && night.commits.get(head).failsCheck);
        step = search.next(action === 'check' && fails ? 'failed' : null);
      }
      return { base, pulls, command: 'test', ...step.value };
    },
    checkCommand: async () => 'test',
    findConcerns: async () => [],
  };
}

/** What is on disk outlives the worker, so it is kept in `night.worktrees`. */
function worktreeTwin(night: Night, { read, write, job }: Caller, folder: string, base: string) {
  const disk = () => night.worktrees.get(folder);
  let shown: string | undefined;
  /** As of the last fetch, if the base is a lower layer. */
  let baseTip: string | undefined;
  let hasNewBase = false;
  const head = () => night.commits.get(shown ?? disk().head);
  const pullOf = (name) => night.pulls.find(({ branch }) => branch === name);

  function bringIn(branch: string): string {
    const tip = night.branches.get(branch)?.tip ?? night.commit([]);
    const { head = tip, pushed = tip, hasConflict = false, merging } = disk() ?? {};
    baseTip = night.branches.get(base)?.tip;
    const merged = head === pushed ? tip : pushed === tip ? head : night.commit([head, tip]);
    night.worktrees.set(folder, { branch, head: merged, pushed: tip, hasConflict, merging });
    return tip;
  }

  async function merge() {
    const merging = baseTip ? [baseTip] : [];
    if (disk().hasConflict || night.chance(0.5)) Object.assign(disk(), { hasConflict: true, merging });
    else disk().head = night.commit([disk().head, ...merging], { base: night.baseMoves, held: baseTip });
  }

  return {
    folder,
    dir: folder,
    open: (branch) => read(() => ({ tip: bringIn(branch) })),
    // A job that only looks sees the pushed commit, and the unpushed ones are back afterwards, however it ends.
    temporarily: (_branch, work) => work(),
    async checkOut(commit) {
      shown = commit;
    },
    merge,
    async mergeNewBase(lowerCommits) {
      // As with git, the same merge a second time does nothing.
      if (hasNewBase) return;
      hasNewBase = true;
      checkUpdate(night, head(), lowerCommits);
      await merge();
    },
    holds: async (_ref, commit) => !baseTip || pullOf(base).truth.heads.includes(commit) || commit.startsWith('merge'),
    commitNothing: async () => void Object.assign(disk(), { head: night.commit([disk().head, disk().head]) }),
    push: (branch) =>
      write(() => {
        checkPush(night, pullOf(branch), job);
        bringIn(branch);
        night.promise(!head().hasSecret, 'pushed a secret');
        night.push(pullOf(branch), disk().head);
        disk().pushed = disk().head;
        return disk().head;
      }),
    uncommit: async () => void Object.assign(disk(), { head: disk().pushed }),
    unpushed: async () => [],
    rewrite: async () => new Map(),
    resetTo: async (head) => void Object.assign(disk(), { head }),
    logSince: async () => '+ a line',
    head: async () => disk().head,
    isUnchanged: async (commit) => disk().head === commit && !disk().hasConflict,
    conflicts: async () => (disk().hasConflict ? ['code.ts'] : []),
    changedFiles: async () => [...(head().changes.length > 0 ? ['code.ts'] : []), ...(head().ui ? ['page.css'] : [])],
    changedSince: async (commit) => [
      ...(commit === head().id ? [] : ['code.ts']),
      ...(night.commits.get(commit).ui === head().ui ? [] : ['page.css']),
    ],
    uncommitted: async () => [],
    mergeBase: async (commit) => commit,
    diff: async () => '+ a line',
    readFromBase: async () => null,
    takeFromBase: async () => {},
  };
}
