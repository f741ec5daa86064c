import { isAgentConfig } from '../bridge/guides.ts';
import type { Marker } from '../domain/pull.ts';
import { postMarker } from '../github/writes.ts';
import { count, shortSha } from '../text/format.ts';
import { paragraphs, plain, prose } from '../text/markdown.ts';
import { leavingNoTrace, show, takeFromBase } from '../workspace/snapshot.ts';
import { ask, labelledModel } from './agent.ts';
import { type Assignment, type PullJob, readAssignment } from './assignment.ts';
import { briefing, diffBlock } from './briefing.ts';
import type { JobContext } from './context.ts';
import { looksOfFiles } from './looks.ts';
import { paidOnce } from './paid-once.ts';
import { promptText } from './prompts.ts';
import { reviewResult } from './results.ts';
import { prepare } from './workplace.ts';

/** A fresh session reads the pushed commit. Its review is posted before anything is fixed. */
export async function review(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readAssignment(context, job);
  const { id, value } = await leavingNoTrace(assignment.worktree, assignment.pull.branch, () =>
    paidOnce(context, job, () => examine(context, assignment)),
  );
  await postMarker(context.github, job.pr, { ...value.facts, job: id }, value.text);
}

async function examine(context: JobContext, assignment: Assignment): Promise<{ facts: Marker; text: string }> {
  const { job, worktree, tip, ticket, history } = assignment;
  const { LO_REVIEW_MODEL, LO_MODEL } = context.config.settings;
  await show(worktree, tip);
  await prepare(context, worktree);
  const files = await looksOfFiles(context, assignment);
  const prompt = paragraphs(
    promptText(context.config, 'review'),
    // What we said is the author's reasoning, which a reviewer must not be led by.
    await briefing(context, assignment, ({ author }) => author !== 'you'),
    await diffBlock(worktree),
  );
  await takeFromBase(worktree, isAgentConfig);
  const { value } = await ask(context, {
    key: job.key,
    worktree,
    prompt,
    result: reviewResult,
    access: 'read',
    session: 'fresh',
    hasBrowser: true,
    scopes: ['read'],
    model: LO_REVIEW_MODEL ?? labelledModel(ticket) ?? LO_MODEL,
  });
  const { summary, findings, visible, views } = value;
  const list = findings.map(({ where, problem }, index) => {
    return `${index + 1}. **${plain(where)}**: ${prose(problem).replaceAll('\n', '\n   ')}`;
  });
  const verdict = findings.length > 0 ? count(findings.length, 'finding') : 'nothing to fix';
  return {
    facts: {
      kind: 'review',
      head: tip,
      findings: findings.length,
      visible: visible || files.visible,
      reshoot: files.reshoot,
      views: history.views.length > 0 ? [] : views,
    },
    text: paragraphs(`**Review of ${shortSha(tip)}: ${verdict}.**`, prose(summary), list.join('\n')),
  };
}
