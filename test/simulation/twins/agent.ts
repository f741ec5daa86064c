import type { Night } from '../night.ts';
import { checkBriefing, isSeveral } from '../repositories.ts';
import type { Caller } from './caller.ts';

const SPEND = { costUsd: 0.1, denials: [], sessionCostUsd: 0.1, tokens: { input: 1, output: 1 }, contextTokens: 1 };
const DESCRIPTION = { problem: 'A problem.', solution: 'A solution.', testing: 'None.' };

function openFindings(prompt: string) {
  const [, listed = ''] = /<open-findings-\w+>(.*)<\/open-findings/s.exec(prompt) ?? [];
  return [...listed.matchAll(/^Finding (\d+) .*?(problem\d+)/gm)].map(([, id, problem]) => ({
    id: Number(id),
    problem,
  }));
}

/** A scripted agent for one job. It fails, is cut off, runs out of quota, and says "done" with nothing committed. */
export function agentTwin(night: Night, { wait }: Caller, job) {
  function statusOf(request) {
    if (request.signal.aborted) return { kind: 'stopped' };
    if (night.hopeless.has(job.key ?? job.comment?.key) || night.mishap(0.06)) return { kind: 'failed', message: 'No' };
    if (night.mishap(0.03)) return { kind: 'interrupted', message: 'Overloaded' };
    if (night.mishap(0.01)) return { kind: 'paused', cause: 'usage', until: night.now + 120_000 };
    return { kind: 'result', value: request.result.parse(resultOf(request)) };
  }

  /** Its verdict need not fit its findings, and it may rule on the wrong ones. */
  function reviewOf(prompt) {
    const summary = night.id('problem');
    const verdict = night.mishap(0.25) ? night.pick(['changes', 'unverified', 'unverified']) : 'approve';
    const finding = { severity: night.pick(['blocking', 'minor']), where: 'a:1', problem: night.id('problem') };
    const findings = night.chance(job.kind === 'review' ? 0.5 : 0.1) ? [finding] : [];
    const open = openFindings(prompt);
    const earlier = open.map(({ id }) => ({
      id: night.mishap(0.1) ? 0 : id,
      stands: night.chance(0.2),
      reason: 'So.',
    }));
    night.reviews.set(summary, {
      verdict,
      raised: findings.filter(({ severity }) => severity === 'blocking').map(({ problem }) => problem),
      settled: open.filter((_, index) => earlier[index].id && !earlier[index].stands).map(({ problem }) => problem),
      ticketText: /text\d+/.exec(prompt)[0],
    });
    return { verdict, summary, findings, earlier, visible: false };
  }

  function resultOf({ prompt, cwd }) {
    const outsideFindings = prompt.replace(
      /<((?:bot-finding|open-findings|settled-findings|dispute)-\w+)>.*?<\/\1>/gs,
      '',
    );
    night.promise(!outsideFindings.includes('BOT SAYS'), "a bot's words reached a prompt as something else");
    if (job.kind === 'desk') return { answer: 'Here.', take: night.chance(0.2), summary: `private-to-${night.name}` };
    if (job.kind === 'propose-rules') return { proposals: [{ rule: 'Do so.', comments: [1, 2, 99] }] };
    if (job.kind === 'reply') {
      const answer = () => ({
        answer: 'Here.',
        action: night.pick(['none', 'none', 'none', 'change', 'both', 'ticket', 'retry', 'overrule']),
      });
      return { answers: prompt.match(/^<comment-\w+>$/gm).map(answer) };
    }
    if (job.kind === 'review' || job.kind === 'recheck') return reviewOf(prompt);
    // It may forget a finding.
    const ofBots = [...prompt.matchAll(/^Finding (\d+), by /gm)].map(([, id]) => ({ id: Number(id) }));
    const responses = [...openFindings(prompt), ...ofBots].flatMap(({ id }) =>
      night.mishap(0.03) ? [] : { id, outcome: night.pick(['fixed', 'fixed', 'disputed']), reason: 'So.' },
    );
    const report = { report: 'Done.', visible: false, description: DESCRIPTION, responses };
    if (ofBots.length === 0 && night.mishap(0.05)) return { ...report, status: 'blocked' };
    if (night.mishap(0.05)) return { ...report, status: 'done' };
    // It may decline every finding of the bots, and do what they say all the same.
    const declinesAll = ofBots.length > 0 && responses.every((one) => one.outcome !== 'fixed');
    if (declinesAll && !night.mishap(0.3)) return { ...report, status: 'done' };
    const disk = night.worktrees.get(cwd);
    const merging = (disk.hasConflict && disk.merging) || [];
    const base = disk.hasConflict ? night.baseMoves : 0;
    Object.assign(disk, {
      head: night.commit([disk.head, ...merging], {
        needsReview: true,
        base,
        held: merging[0],
        addsSecret: night.mishap(0.1),
      }),
      hasConflict: false,
    });
    return { ...report, status: 'done' };
  }

  return {
    async runTurn(request) {
      if (isSeveral(night)) checkBriefing(night, request.rules + request.prompt);
      for (let steps = 1 + night.below(3); steps > 0; steps--) await wait();
      const status = statusOf(request);
      await wait();
      return { ...SPEND, status };
    },
  };
}
