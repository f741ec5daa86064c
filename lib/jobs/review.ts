import { isAgentConfig } from '../bridge/guides.ts';
import type { Marker } from '../domain/marker.ts';
import type { Concern } from '../domain/proof.ts';
import type { Finding, Review, Verdict } from '../domain/review.ts';
import { readOwnLines } from '../github/body.ts';
import { oldestFirst } from '../plan/comments.ts';
import { agendaOf, judge, stands } from '../plan/findings.ts';
import { count, oneLine, shortSha } from '../text/format.ts';
import { bullets, paragraphs, plain, prose } from '../text/markdown.ts';
import { askAgent, labelledModel } from './shared/agent-turn.ts';
import { type Assignment, type PullJob, prepareWorktree, readAssignment } from './shared/assignment.ts';
import { briefing, commitsBlock, diffBlock, findingsBlock, viewsBlock } from './shared/briefing.ts';
import { type JobContext, produceOnce } from './shared/context.ts';
import { deniedNote } from './shared/denials.ts';
import { block, commentText, promptText } from './shared/prompts.ts';
import { reviewResult } from './shared/results.ts';
import { visibleChangeInFiles } from './shared/visible-change.ts';

const VERDICTS: Record<Verdict, string> = {
  approve: 'approved',
  changes: 'changes requested',
  unverified: 'could not be verified',
};

/**
 * A fresh session judges the pushed commit. A review reads the whole change. A re-check reads what we have pushed since,
 * or the whole change if the last session could not verify it. Both rule on every finding that still stands.
 */
export async function review(context: JobContext, job: PullJob): Promise<void> {
  const assignment = await readAssignment(context, job);
  const { id, value } = await assignment.worktree.temporarily(assignment.pull.branch, () =>
    produceOnce(context, job, () => examine(context, assignment)),
  );
  await context.github.postMarker(job.pr, { ...value.marker, job: id }, value.text);
}

async function examine(context: JobContext, assignment: Assignment): Promise<{ marker: Marker; text: string }> {
  const { job, worktree, tip, ticket, history, pull } = assignment;
  const { LO_REVIEW_MODEL, LO_MODEL } = context.config.settings;
  // Someone may have pushed since the pull request was read. A re-check would not be told of that.
  const kind = job.kind === 'recheck' && tip === pull.head ? 'recheck' : 'review';
  await worktree.checkOut(tip);
  await prepareWorktree(context, worktree);
  const files = await visibleChangeInFiles(context, assignment);
  const concerns = await context.prover.findConcerns(worktree, tip, history.pushes);
  const earlier = kind === 'review' ? { ...history, findings: history.findings.filter(stands) } : history;
  const agenda = agendaOf(earlier, concerns);
  const prompt = await promptFor(context, assignment, kind, agenda);
  await worktree.takeFromBase(isAgentConfig);
  const { value, denials } = await askAgent(context, {
    job,
    worktree,
    prompt,
    result: reviewResult({ findings: agenda.findings.length, concerns: agenda.concerns.length }),
    access: 'read',
    session: 'fresh',
    hasBrowser: true,
    scopes: ['read'],
    model: LO_REVIEW_MODEL ?? labelledModel(ticket) ?? LO_MODEL,
  });
  const { verdict, review } = judge(earlier, concerns, value);
  const denied = (verdict === 'unverified' && deniedNote(denials)) || undefined;
  const standing = review.findings.filter(stands).length;
  const outcome = `${VERDICTS[verdict]}${standing > 0 ? `, with ${count(standing, 'finding')}` : ''}`;
  return {
    marker: {
      ...{ kind, verdict, head: tip, findings: standing, details: { review: { ...review, denied } } },
      visible: value.visible || files.visible,
      reshoot: files.reshoot,
      views: history.views.length > 0 ? [] : value.views,
    },
    text: paragraphs(
      `**${kind === 'review' ? 'Review' : 'Re-check'} of ${shortSha(tip)}: ${outcome}.**`,
      renderReview(review),
      denied,
    ),
  };
}

async function promptFor(
  context: JobContext,
  assignment: Assignment,
  kind: 'review' | 'recheck',
  agenda: { findings: Finding[]; concerns: Concern[] },
): Promise<string> {
  const { worktree, history, body } = assignment;
  const since = kind === 'recheck' && history.unverified === 0 ? history.reviewed : null;
  return paragraphs(
    promptText(context.config, since ? 'recheck' : 'review'),
    promptText(context.config, 'judge'),
    // Our own comments hold the author's reasoning, which must not lead a reviewer.
    await briefing(context, assignment, ({ isOurs }) => !isOurs),
    block('questions', questionsAndAnswers(assignment)),
    block('author-claims', readOwnLines(body, 'summary')),
    viewsBlock(assignment),
    block('orchestrator-saw', whatWeSaw(assignment)),
    history.unverified > 0 && block('last-reviewer', history.summary),
    findingsBlock('open-findings', agenda.findings),
    since &&
      findingsBlock(
        'settled-findings',
        history.findings.filter((one) => !stands(one)),
      ),
    block('concerns', agenda.concerns.map(({ text }, index) => `${index + 1}. ${text}`).join('\n')),
    since && (await commitsBlock(worktree, since)),
    await diffBlock(worktree),
  );
}

/** Each question that halted the work, with what people said from then until the next push. */
function questionsAndAnswers({ pull: { markers }, comments, ticket }: Assignment): string {
  const said = [...comments, ...(ticket?.thread ?? [])].filter(({ isOurs }) => !isOurs).sort(oldestFirst);
  const pairs = markers.flatMap(({ kind, details, createdAt: askedAt }, index) => {
    if (kind !== 'blocked' || !details?.question) return [];
    const next = markers.slice(index + 1).find((later) => ['work', 'fix', 'repair', 'blocked'].includes(later.kind));
    // GitHub's times are whole seconds, and the ticket's are not.
    const answers = said.filter(
      ({ createdAt }) => createdAt >= askedAt && createdAt < (next?.createdAt ?? Infinity) + 1_000,
    );
    return paragraphs(
      `The author asked: ${details.question}`,
      ...answers.map((answer) => `Answer by ${commentText(answer)}`),
    );
  });
  return pairs.join('\n\n');
}

function whatWeSaw({ evidence, history, tip }: Assignment): string {
  const proof = history.proof?.head === tip ? history.proof : null;
  return paragraphs(
    `Checks: ${evidence.checks.text}`,
    proof?.check.output,
    `The branch's tests without the change: ${evidence.tests.text}`,
    proof?.withoutChange.output,
    `CI: ${evidence.ci.text}`,
  );
}

function renderReview({ summary, findings, concerns }: Review): string {
  const indented = (text: string): string => prose(text).replaceAll('\n', '\n  ');
  const lines = findings.map((finding) => {
    const { id, severity, where, bot, ruling, waivedBy } = finding;
    // A bot's whole comment is on the page already.
    const problem = bot ? `${bot} wrote: ${oneLine(finding.problem)}` : finding.problem;
    const status = stands(finding) ? (waivedBy ? `waived by ${plain(waivedBy)}` : severity) : 'settled';
    const first = `- **Finding ${id} (${status})**${where ? `, ${plain(where)}` : ''}: ${indented(problem)}`;
    return ruling
      ? `${first}\n  - ${ruling.stands ? 'Still open' : 'Settled'}: ${prose(oneLine(ruling.reason, 1_000))}`
      : first;
  });
  const accepted = concerns.filter((one) => one.accepted).map(({ text, reason }) => `Accepted: ${text} ${reason}`);
  return paragraphs(prose(summary), lines.join('\n'), bullets(accepted));
}
