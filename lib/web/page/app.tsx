import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Status } from '../../loop/status.ts';
import { NEEDS_PERSON } from '../../plan/decision.ts';
import { Action, Toast } from './action.tsx';
import { BoardTab } from './board-tab.tsx';
import type { ApiError } from './client.ts';
import { Banner, Empty, Icon, Sentence } from './components.tsx';
import { ReportTab } from './report.tsx';
import { hashOf, TABS, type Tab, useRoute } from './route.ts';
import { StatsTab } from './stats.tsx';
import { TasksTab } from './tasks.tsx';
import { localTime } from './time.ts';
import { Offline, POLLED, useApi } from './use-api.ts';

const HOW_TO_RECONNECT =
  'The page keeps trying. If it does not come back, run `linear-orchestrator open`: the gate may have stopped, or moved to another port.';

export function App(): VNode {
  const { data: status, error } = useApi<Status>('/status', POLLED);
  const { tab, subject } = useRoute();
  const waiting = status?.items.filter(({ stage }) => stage === 'ready' || NEEDS_PERSON.includes(stage)).length;
  const heading = status ? headingOf(status) : 'linear-orchestrator';
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${heading}`;
  }, [waiting, heading]);

  if (error?.status === 401) {
    return (
      <Empty title="This browser has no access token for the live view">
        Run <code>linear-orchestrator open</code>, which opens the page with one.
      </Empty>
    );
  }
  if (!status) {
    return (
      <Empty title={error?.status === 0 ? 'The gate is not responding' : 'One moment'}>
        <Sentence text={error?.status === 0 ? HOW_TO_RECONNECT : (error?.message ?? 'Connecting to the gate.')} />
      </Empty>
    );
  }
  return (
    <Offline.Provider value={error !== undefined}>
      <div class="frame" data-offline={error !== undefined}>
        <Header status={status} tab={tab} error={error} />
        {error && <Banner text={describeOutage(error, status)} isFailure />}
        {status.problems.map(({ cause, text, severity, canResume }, index) => (
          <Banner key={cause + index} text={text} isFailure={severity === 'failing'}>
            {canResume && <Action path="/resume" icon="play" label="Resume" />}
          </Banner>
        ))}
        {tab === 'board' && <BoardTab status={status} opened={subject} />}
        {tab === 'tasks' && <TasksTab status={status} selected={subject} />}
        {tab === 'report' && <ReportTab status={status} />}
        {tab === 'stats' && <StatsTab now={status.now} />}
        <Toast />
      </div>
    </Offline.Provider>
  );
}

function headingOf({ repo, repositories }: Status): string {
  return repositories ? `${repositories.length} repositories` : repo;
}

function describeOutage({ status, message }: ApiError, { now }: Status): string {
  const asOf = `This shows the state at ${localTime(now)}.`;
  return status === 0 ? `The gate is not responding. ${asOf} ${HOW_TO_RECONNECT}` : `${message}. ${asOf}`;
}

/** It is green only if there is no banner. */
function StatePill({ status, error }: { status: Status; error: ApiError | undefined }): VNode {
  const pill = (tone: string, text: string): VNode => (
    <span class="pill" data-tone={tone}>
      {text}
    </span>
  );
  const [worst] = status.problems;
  if (error) return pill('parked', error.status === 0 ? 'Not answering' : 'Out of date');
  if (worst?.severity === 'failing') return pill('parked', worst.summary);
  if (status.paused) return pill('blocked', 'Paused');
  if (worst) return pill('blocked', worst.summary);
  return pill('ready', status.agents.length > 0 ? 'Working' : 'Watching');
}

function Header({ status, tab, error }: { status: Status; tab: Tab; error: ApiError | undefined }): VNode {
  const { repositories, paused, hasLinear } = status;
  return (
    <header class="top">
      <img src="/page.svg" alt="" />
      <h1 title={repositories?.map(({ repo }) => repo).join('\n')}>{headingOf(status)}</h1>
      <StatePill status={status} error={error} />
      {!hasLinear && <span class="muted">GitHub alone</span>}
      <nav aria-label="Views">
        {Object.entries(TABS).map(([name, label]) => (
          <a key={name} href={hashOf(name as Tab)} aria-current={name === tab ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <div class="actions">
        {paused ? (
          <Action path="/resume" icon="play" label="Resume all" />
        ) : (
          <Action path="/pause" icon="pause" label="Pause all" />
        )}
        <a class="button primary" href={hashOf('tasks', 'new')}>
          <Icon name="plus" />
          <span>New task</span>
        </a>
      </div>
    </header>
  );
}
