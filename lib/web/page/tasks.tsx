import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Status } from '../../loop/status.ts';
import type { Task } from '../../loop/tasks.ts';
import { Empty, isAtEnd, LoadFailure, RichText } from './components.tsx';
import { Composer } from './composer.tsx';
import { NEW_TASK } from './drafts.ts';
import { Feed } from './feed.tsx';
import { Markdown } from './markdown.tsx';
import { hashOf } from './route.ts';
import { Ticket } from './ticket.tsx';
import { localTime } from './time.ts';
import { POLLED, useApi } from './use-api.ts';

/** The Tasks tab leads back to the chat that was open last. */
let lastChat: string | undefined;

/** `selected` is a task's key, or NEW_TASK. */
export function TasksTab({ status, selected }: { status: Status; selected: string | undefined }): VNode {
  const list = useApi<Task[]>('/tasks', POLLED);
  const tasks = list.data;
  // The chat is chosen once and put in the URL, so that a task which appears later does not take its place.
  useEffect(() => {
    lastChat = selected ?? lastChat ?? (tasks && (tasks.at(-1)?.key ?? NEW_TASK));
    if (!selected && lastChat) location.replace(hashOf('tasks', lastChat));
  }, [selected, tasks]);
  return (
    <main class="tasks">
      <nav class="panel" aria-label="Tasks">
        <a href={hashOf('tasks', NEW_TASK)} aria-current={selected === NEW_TASK ? 'page' : undefined}>
          <b>New task</b>
        </a>
        <LoadFailure what="the tasks" of={list} />
        {tasks?.toReversed().map(({ key, title, repoName }) => (
          <a key={key} href={hashOf('tasks', key)} aria-current={key === selected ? 'page' : undefined}>
            <bdi>{title}</bdi>
            <span class="muted">{[key, repoName, itemOf(status, key)?.stage].filter(Boolean).join(' · ')}</span>
          </a>
        ))}
      </nav>
      {selected === NEW_TASK && <NewTask status={status} />}
      {selected && selected !== NEW_TASK && <Chat key={selected} taskKey={selected.toUpperCase()} status={status} />}
    </main>
  );
}

function itemOf({ items }: Status, key: string): Status['items'][number] | undefined {
  return items.findLast((item) => item.key === key);
}

function NewTask({ status }: { status: Status }): VNode {
  return (
    <section class="chat panel" aria-label="Chat">
      <Empty title="What should be done?">
        A task needs no ticket, and takes the same path to a reviewed pull request. Its first line is its title.
      </Empty>
      <Composer chat={NEW_TASK} repositories={status.repositories?.map(({ name }) => name)} />
    </section>
  );
}

function Chat({ taskKey: key, status }: { taskKey: string; status: Status }): VNode {
  const task = useApi<Task>(`/tasks/${encodeURIComponent(key)}`, POLLED);
  const [isOpen, setOpen] = useState(false);
  const item = itemOf(status, key);
  if (task.error?.status === 404) {
    return (
      <section class="chat panel" aria-label="Chat">
        <Empty title={task.error.message}>
          Choose one from the list, or <a href={hashOf('tasks', NEW_TASK)}>start a new task</a>.
        </Empty>
      </section>
    );
  }
  return (
    <>
      <section class="chat panel" aria-label="Chat">
        {item && <Ticket item={item} status={status} isOpen={isOpen} toggle={() => setOpen(!isOpen)} />}
        <LoadFailure what="the messages" of={task} />
        <Messages messages={task.data?.messages ?? []} />
        <Composer chat={key} />
      </section>
      <Feed subject={{ key, label: key }} />
    </>
  );
}

/** It shows the newest message, unless the reader has scrolled up. */
function Messages({ messages }: Pick<Task, 'messages'>): VNode {
  const list = useRef<HTMLOListElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (messages.at(-1)?.from === 'operator') isFollowing.current = true;
  }, [messages.length]);
  useLayoutEffect(() => {
    if (isFollowing.current) list.current?.scrollTo(0, list.current.scrollHeight);
  });
  const onScroll = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    isFollowing.current = isAtEnd(currentTarget);
  };
  return (
    <ol class="messages scroller" ref={list} onScroll={onScroll} aria-live="polite">
      {messages.map(({ from, author, text, at }, index) => (
        <li key={index} data-from={from}>
          <div class="bubble">
            {from === 'operator' && !author ? <RichText text={text} /> : <Markdown text={text} />}
          </div>
          <time>
            {author ?? (from === 'operator' ? 'You' : 'Orchestrator')} · {localTime(at)}
          </time>
        </li>
      ))}
    </ol>
  );
}
