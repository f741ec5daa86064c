import { isAgentConfig } from '../bridge/guides.ts';
import type { Marker } from '../domain/marker.ts';
import { count, shortSha } from '../text/format.ts';
import { paragraphs, plain, prose } from '../text/markdown.ts';
import { askAgent, labelledModel } from './shared/agent-turn.ts';
import { type Assignment, type PullJob, prepareWorktree, readAssignment } from './shared/assignment.ts';
import { briefing, diffBlock } from './shared/briefing.ts';
import { type JobContext, produceOnce } from './shared/context.ts';
import { promptText } from './shared/prompts.ts';
import { reviewResult } from './shared/results.ts';
import { visibleChangeInFiles } from './shared/visible-change.ts';

/** A fresh session reads the pushed commit. Its review is posted before anything is fixed. */
export async function review(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readAssignment(context, job);
  const { id, value } = await assignment.worktree.temporarily(assignment.pull.branch, () =>
    produceOnce(context, job, () => examine(context, assignment)),
  );
  await context.github.postMarker(job.pr, { ...value.marker, job: id }, value.text);
}

async function examine(context: JobContext, assignment: Assignment): Promise<{ marker: Marker; text: string }> {
  const { job, worktree, tip, ticket, history } = assignment;
  const { LO_REVIEW_MODEL, LO_MODEL } = context.config.settings;
  await worktree.checkOut(tip);
  await prepareWorktree(context, worktree);
  const files = await visibleChangeInFiles(context, assignment);
  const prompt = paragraphs(
    promptText(context.config, 'review'),
    // What we said is the author's reasoning, which a reviewer must not be led by.
    await briefing(context, assignment, ({ isOurs }) => !isOurs),
    await diffBlock(worktree),
  );
  await worktree.takeFromBase(isAgentConfig);
  const { value } = await askAgent(context, {
    job,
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
    marker: {
      kind: 'review',
      head: tip,
      findings: findings.length,
      visible: visible || files.visible,
      reshoot: files.reshoot,
      views: history.views.length > 0 ? [] : views,
      details: { findings: findings.map(({ where, problem }) => `${where}: ${problem}`) },
    },
    text: paragraphs(`**Review of ${shortSha(tip)}: ${verdict}.**`, prose(summary), list.join('\n')),
  };
}
