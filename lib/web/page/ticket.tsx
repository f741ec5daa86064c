import type { VNode } from 'preact';
import type { Status } from '../../loop/status.ts';
import { labelOf } from '../../plan/actions.ts';
import { EVIDENCE_NAMES, type Evidence, type EvidenceState } from '../../plan/evidence.ts';
import { describeRoute } from '../../plan/routing.ts';
import { count, dollars, duration } from '../../text/format.ts';
import { Action } from './action.tsx';
import { cardIdOf } from './card-id.ts';
import { Icon, type IconName, Link, Sentence } from './components.tsx';
import { Markdown } from './markdown.tsx';

type Item = Status['items'][number];

const STATE_ICONS: Record<EvidenceState, IconName> = {
  passed: 'check',
  failed: 'close',
  pending: 'ring',
  stale: 'warning',
  warning: 'warning',
  waived: 'warning',
  'not-run': 'dash',
  'not-needed': 'dash',
};

/** One row of the board. When open, it also shows the details of its evidence, and the controls. */
export function Ticket(props: { item: Item; status: Status; isOpen: boolean; toggle(): void }): VNode {
  const { item, status, isOpen, toggle } = props;
  const agent = item.stage === 'working' ? status.agents.find((one) => cardIdOf(one) === cardIdOf(item)) : undefined;
  return (
    <article
      class="ticket"
      data-tone={item.stage}
      data-key={item.key}
      data-card={cardIdOf(item)}
      data-open={isOpen}
      aria-label={labelOf(item)}
    >
      <span class="pill">{item.stage}</span>
      <button type="button" class="title" aria-expanded={isOpen} onClick={toggle}>
        <span class="label">{labelOf(item)}</span> <bdi>{item.title}</bdi>
      </button>
      <Links item={item} />
      <div class="progress">
        <div class="reason">
          <Reason item={item} isOpen={isOpen} />
          {agent?.machine && `, on ${agent.machine}`}
          {agent && `, for ${duration(status.now - agent.startedAt)}`}
          {item.stackedOn && ` · stacked on #${item.stackedOn}`}
          {item.unanswered > 0 && ` · ${count(item.unanswered, 'comment')} to answer`}
          {item.objections.length > 0 && <strong> Do not merge yet: {item.objections.join('; ')}</strong>}
          {item.refused.length > 0 && <strong> Refused: {item.refused.join('; ')}</strong>}
        </div>
        {item.evidence && <EvidenceList evidence={item.evidence} isOpen={isOpen} />}
      </div>
      {isOpen && <Controls item={item} />}
    </article>
  );
}

/** An open card shows the whole question. An agent's question or answer is Markdown, even when cut to one line. */
function Reason({ item: { stage, reason, question }, isOpen }: { item: Item; isOpen: boolean }): VNode {
  if (isOpen && question) return <Markdown text={question} />;
  return stage === 'blocked' || stage === 'answered' ? <Markdown text={reason} /> : <Sentence text={reason} />;
}

export function Links({ item }: { item: Item }): VNode {
  return (
    <span class="links">
      {item.costUsd > 0 && <span class="cost">{dollars(item.costUsd)}</span>}
      {item.ticketUrl && (
        <Link to={item.ticketUrl}>
          Linear
          <Icon name="out" />
        </Link>
      )}
      {item.prUrl && (
        <Link to={item.prUrl}>
          PR #{item.pr}
          <Icon name="out" />
        </Link>
      )}
    </span>
  );
}

function EvidenceList({ evidence, isOpen }: { evidence: Evidence; isOpen: boolean }): VNode {
  return (
    <ul class="evidence" aria-label="Evidence">
      {Object.entries(evidence).map(([name, { state, text }]) => (
        <li key={name} data-state={state} title={text}>
          <Icon name={STATE_ICONS[state]} />
          <b>{EVIDENCE_NAMES[name as keyof Evidence]}</b>
          {isOpen ? <Sentence text={text} /> : <span class="visually-hidden">{text}</span>}
        </li>
      ))}
    </ul>
  );
}

function Controls({ item }: { item: Item }): VNode {
  const { stage, hold, skipped, refused, route, machine } = item;
  const path = (control: string): string => `/tickets/${encodeURIComponent(cardIdOf(item))}/${control}`;
  const canMove = !hold && ['queued', 'working', 'draft', 'ready'].includes(stage);
  const canRetry =
    hold !== 'paused' && (refused.length > 0 || ['blocked', 'parked', 'stopped', 'draft'].includes(stage));
  return (
    <div class="controls">
      {route?.rule && <p class="muted">Repository: {describeRoute(route)}.</p>}
      {machine && <p class="muted">Its worktree and session are on the machine {machine}.</p>}
      {skipped.map(({ author, why }) => (
        <p key={author} class="muted">
          A comment by <bdi>{author}</bdi> was skipped: {why}.
        </p>
      ))}
      {hold === 'paused' && <Action path={path('resume')} icon="play" label="Resume" />}
      {canRetry && <Action path={path('retry')} icon="retry" label="Retry" />}
      {canMove && <Action path={path('pause')} icon="pause" label="Pause" />}
      {canMove && <Action path={path('cancel')} icon="close" label="Cancel" />}
    </div>
  );
}
