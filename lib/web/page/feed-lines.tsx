import type { VNode } from 'preact';
import type { Activity } from '../../domain/activity.ts';
import { labelOf } from '../../plan/actions.ts';
import type { FeedPage } from '../feed.ts';
import { Icon, Sentence } from './components.tsx';
import { Markdown } from './markdown.tsx';
import { Screenshot } from './screenshot.tsx';
import { localTime } from './time.ts';

/** The number of subagent lanes that feed.css styles. */
const LANES_DRAWN = 4;

type Result = Extract<Activity, { type: 'tool-result' }>;

/** A tool call and its result share a line. Each subagent's lines are indented, with a border in its own colour. */
export function FeedLines(props: { page: FeedPage; lanes: string[]; only: string | null }): VNode {
  const { page, lanes, only } = props;
  const results = new Map<string, Result | undefined>();
  const shown = page.events.filter(({ jobId, activity }) => {
    if (only !== null && activity.lane !== only) return false;
    if (activity.type === 'tool') results.set(jobId + activity.id, undefined);
    if (activity.type !== 'tool-result' || !results.has(jobId + activity.id)) return true;
    results.set(jobId + activity.id, activity);
    return false;
  });
  for (const { jobId, activity } of page.laterResults) {
    if (activity.type === 'tool-result') results.set(jobId + activity.id, activity);
  }
  return (
    <ol class="lines">
      {shown.map(({ id, jobId, job, at, activity }, index) => {
        const last = shown[index - 1];
        const { lane } = activity;
        const isNewJob = last?.jobId !== jobId;
        return (
          <li key={id} data-kind={job?.kind} class={activity.type === 'picture' && !isNewJob ? 'beside' : undefined}>
            {isNewJob && (
              <p class="speaker">
                <b>{job && labelOf(job)}</b>
                <span class="kind">{job?.kind !== job?.label && job?.kind}</span>
                {job?.machine && <span class="muted">on {job.machine}</span>}
                <time>{localTime(at, 'medium')}</time>
              </p>
            )}
            <div class="line" data-lane={lane && lanes.indexOf(lane) % LANES_DRAWN}>
              {lane && (isNewJob || last?.activity.lane !== lane) && <p class="lane">{lane}</p>}
              <Line
                activity={activity}
                result={activity.type === 'tool' ? results.get(jobId + activity.id) : undefined}
              />
            </div>
          </li>
        );
      })}
    </ol>
  );
}

function Line({ activity, result }: { activity: Activity; result: Result | undefined }): VNode {
  switch (activity.type) {
    case 'message':
      return (
        <div class="message">
          <Markdown text={activity.text} />
        </div>
      );
    case 'step':
    case 'warning':
      return (
        <p class={activity.type}>
          <Icon name={activity.type} />
          <Sentence text={activity.text} />
        </p>
      );
    case 'tool':
      return <Call name={activity.name} summary={activity.summary} result={result} />;
    case 'tool-result':
      return <Call name="Output" summary="" result={activity} />;
    case 'picture':
      return <Screenshot file={activity.file} caption={activity.caption} />;
  }
}

function Call({ name, summary, result }: { name: string; summary: string; result: Result | undefined }): VNode {
  return (
    <details class="call" data-failed={result?.isError}>
      <summary>
        <Icon name={!result ? 'ring' : result.isError ? 'close' : 'check'} />
        <b>{name === 'StructuredOutput' ? 'Result' : name.replace(/^mcp__.+?__/, '')}</b>
        <code>{summary || result?.text}</code>
      </summary>
      <pre>{result ? result.text || 'No output.' : 'No result yet.'}</pre>
    </details>
  );
}
