import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Status } from '../../loop/status.ts';
import { describePause } from '../../plan/pauses.ts';
import { Board, NEEDS_YOU } from './board.tsx';
import { Action, clock, Empty, Icon, Problem, RichText } from './components.tsx';
import { Feed } from './feed.tsx';
import { Gauges } from './gauges.tsx';
import { ReportTab } from './report.tsx';
import { StatsTab } from './stats.tsx';
import { TasksTab } from './tasks.tsx';
import { Timeline } from './timeline.tsx';
import { REFRESH_MS, useApi } from './use-api.ts';

const TABS = { board: 'Board', tasks: 'Tasks', report: 'Report', stats: 'Stats' };
/** Long enough to read a sentence twice. */
const TOAST_MS = 6_000;

export function App(): VNode {
  const { data: status, error } = useApi<Status>('/status', REFRESH_MS);
  const [tab, subject] = useRoute();
  const waiting = status?.items.filter(({ stage }) => stage === 'ready' || NEEDS_YOU.includes(stage)).length;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${status?.repo ?? 'linear-orchestrator'}`;
  }, [waiting, status?.repo]);

  if (error?.status === 401) {
    return (
      <Empty title="This browser has no key to the live view">
        Run <code>linear-orchestrator open</code>, which opens the page with one.
      </Empty>
    );
  }
  if (!status) return <Empty title="One moment">{error ? `${error.message}.` : 'Asking the gate.'}</Empty>;
  const problems = [
    error && `${error.message}. This is how things stood at ${clock(status.now)}.`,
    status.gate.overdue,
    status.machine.diskFull,
    status.storeProblem,
    status.unreadable && `Nothing changes while a service cannot be read: ${status.unreadable}`,
    ...status.warnings,
    status.pause && describePause(status.pause),
    status.webhooks && 'problem' in status.webhooks && status.webhooks.problem,
    status.failedServers.length > 0 && `Agents could not connect to: ${status.failedServers.join(', ')}`,
  ];
  return (
    <div class="frame">
      <Header status={status} tab={tab} isOffline={error !== undefined} />
      {problems.map((text) => text && <Problem key={text} text={text} />)}
      {tab === 'board' && <BoardTab status={status} />}
      {tab === 'tasks' && <TasksTab status={status} selected={subject} />}
      {tab === 'report' && <ReportTab status={status} />}
      {tab === 'stats' && <StatsTab />}
      <Toast />
    </div>
  );
}

function useRoute(): [keyof typeof TABS, string | undefined] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener('hashchange', () => setHash(location.hash)), []);
  const [, tab = '', subject] = hash.split('/');
  return [Object.hasOwn(TABS, tab) ? (tab as keyof typeof TABS) : 'board', subject];
}

function Header({ status, tab, isOffline }: { status: Status; tab: string; isOffline: boolean }): VNode {
  const { repo, paused, agents, hasLinear } = status;
  const [tone, state] = isOffline
    ? ['parked', 'Not answering']
    : paused || status.pause || status.machine.diskFull
      ? ['blocked', 'Paused']
      : ['ready', agents.length > 0 ? 'Working' : 'Watching'];
  return (
    <header class="top">
      <img src="/page.svg" alt="" />
      <h1>{repo}</h1>
      <span class="pill" data-tone={tone}>
        {state}
      </span>
      {!hasLinear && <span class="muted">GitHub alone</span>}
      <nav aria-label="Views">
        {Object.entries(TABS).map(([name, label]) => (
          <a key={name} href={`#/${name}`} aria-current={name === tab ? 'page' : undefined}>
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
        <a class="button primary" href="#/tasks/new">
          <Icon name="plus" />
          <span>New task</span>
        </a>
      </div>
    </header>
  );
}

function BoardTab({ status }: { status: Status }): VNode {
  const [selected, select] = useState<{ key: string; label: string } | null>(null);
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent): void => {
      if (key === 'Escape' && !document.querySelector('dialog[open]')) select(null);
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  const selection = { selected: selected?.key ?? null, select };
  return (
    <main class="board-tab">
      <Gauges status={status} />
      <Board status={status} {...selection} />
      <Timeline now={status.now} {...selection} />
      <Feed key={selected?.key} subject={selected} onClose={() => select(null)} />
    </main>
  );
}

function Toast(): VNode {
  const [text, setText] = useState('');
  useEffect(() => {
    let timer: number | undefined;
    const show = (event: Event): void => {
      setText((event as CustomEvent<string>).detail);
      clearTimeout(timer);
      timer = window.setTimeout(() => setText(''), TOAST_MS);
    };
    addEventListener('toast', show);
    return () => removeEventListener('toast', show);
  }, []);
  return (
    <div class="toast" role="status">
      {text && <RichText text={text} />}
    </div>
  );
}
