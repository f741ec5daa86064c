import type { Night } from '../night.ts';
import type { Caller } from './caller.ts';

const SPEND = { sessionCostUsd: 0.1, tokens: { input: 1, output: 1 }, contextTokens: 1 };
const DESCRIPTION = { problem: 'A problem.', solution: 'A solution.', testing: 'None.' };

/** A scripted agent for one job. It fails, is cut off, runs out of quota, and says "done" with nothing committed. */
export function agentTwin(night: Night, { wait }: Caller, job) {
  function statusOf(request) {
    if (request.signal.aborted) return { kind: 'stopped' };
    if (night.hopeless.has(job.key ?? job.comment.key) || night.mishap(0.06)) return { kind: 'failed', message: 'No' };
    if (night.mishap(0.03)) return { kind: 'interrupted', message: 'Overloaded' };
    if (night.mishap(0.01)) return { kind: 'paused', cause: 'usage', until: night.now + 120_000 };
    return { kind: 'result', value: request.result.parse(resultOf(request)) };
  }

  function resultOf({ prompt, cwd, inbox }) {
    if (job.kind === 'desk') return { answer: 'Here.', take: night.chance(0.2), summary: '' };
    if (job.kind === 'reply') {
      const answer = () => ({
        answer: 'Here.',
        action: night.pick(['none', 'none', 'none', 'change', 'both', 'ticket']),
      });
      return { answers: prompt.match(/^<comment-\w+>$/gm).map(answer) };
    }
    if (job.kind === 'review') {
      return {
        summary: 'Read.',
        visible: false,
        findings: night.chance(0.5) ? [{ where: 'a:1', problem: 'Wrong.' }] : [],
      };
    }
    const report = { report: 'Done.', visible: false, description: DESCRIPTION, fixed: ['Finding 1: mended.'] };
    if (night.mishap(0.05)) return { ...report, status: 'blocked' };
    if (night.mishap(0.05)) return { ...report, status: 'done' };
    // A comment that is handed in makes it start over, whatever its job was.
    const needsReview = inbox().length > 0 || job.kind === 'author';
    const disk = night.worktrees.get(cwd);
    const base = disk.hasConflict ? night.baseMoves : 0;
    Object.assign(disk, { head: night.commit([disk.head], { needsReview, base }), hasConflict: false });
    return { ...report, status: 'done' };
  }

  return {
    async runTurn(request) {
      for (let steps = 1 + night.below(3); steps > 0; steps--) await wait();
      const status = statusOf(request);
      await wait();
      return { ...SPEND, status };
    },
  };
}
