import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../domain/errors.ts';
import type { Status } from '../../loop/status.ts';
import type { Task } from '../../loop/tasks.ts';
import { readable } from '../../text/markdown.ts';
import { post } from './client.ts';
import { clock, Empty, Icon, Problem, RichText } from './components.tsx';
import { Feed } from './feed.tsx';
import { Ticket } from './ticket.tsx';
import { REFRESH_MS, useApi } from './use-api.ts';

/** The chat. `selected` is a task's key, or "new". */
export function TasksTab({ status, selected }: { status: Status; selected: string | undefined }): VNode {
  const { data: tasks } = useApi<Task[]>('/tasks', REFRESH_MS);
  const [isOpen, setOpen] = useState(false);
  const key = selected === 'new' ? undefined : (selected ?? tasks?.at(-1)?.key);
  const task = tasks?.find((one) => one.key === key);
  const itemOf = (wanted: string | undefined) => status.items.findLast((item) => item.key === wanted);
  const item = itemOf(key);
  return (
    <main class="tasks">
      <nav class="panel" aria-label="Tasks">
        <a href="#/tasks/new" aria-current={key ? undefined : 'page'}>
          <b>New task</b>
        </a>
        {tasks?.toReversed().map((one) => (
          <a key={one.key} href={`#/tasks/${one.key}`} aria-current={one === task ? 'page' : undefined}>
            <bdi>{one.title}</bdi>
            <span class="muted">{[one.key, itemOf(one.key)?.stage].filter(Boolean).join(' · ')}</span>
          </a>
        ))}
      </nav>
      <section class="chat panel" aria-label="Chat">
        {item && <Ticket item={item} status={status} isOpen={isOpen} toggle={() => setOpen(!isOpen)} />}
        {key ? (
          <Messages messages={task?.messages ?? []} />
        ) : (
          <Empty title="What should be done?">
            A task needs no ticket, and takes the same path to a reviewed pull request. Its first line is its title.
          </Empty>
        )}
        {tasks && <Composer key={key} to={key} />}
      </section>
      {key && <Feed key={key} subject={{ key, label: key }} />}
    </main>
  );
}

function Messages({ messages }: Pick<Task, 'messages'>): VNode {
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => void list.current?.scrollTo(0, list.current.scrollHeight), [messages.at(-1)?.at]);
  return (
    <ol class="messages scroller" ref={list} aria-live="polite">
      {messages.map(({ from, author, text, at }, index) => (
        <li key={index} data-from={from}>
          <p>
            <RichText text={from === 'operator' && !author ? text : readable(text)} />
          </p>
          <time>
            {author ?? (from === 'operator' ? 'You' : 'Orchestrator')} · {clock(at)}
          </time>
        </li>
      ))}
    </ol>
  );
}

/** Unsent text for each task, so that switching tabs does not lose it. */
const drafts = new Map<string | undefined, string>();

function Composer({ to }: { to: string | undefined }): VNode {
  const [text, setText] = useState(drafts.get(to) ?? '');
  const [problem, setProblem] = useState('');
  const isSending = useRef(false);
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current?.focus({ preventScroll: true }), []);
  const write = (draft: string): void => {
    drafts.set(to, draft);
    setText(draft);
  };

  async function send(event: Event): Promise<void> {
    event.preventDefault();
    if (isSending.current) return;
    isSending.current = true;
    try {
      const { key } = await post<{ key: string }>(to ? `/tasks/${to}/messages` : '/tasks', { text });
      write('');
      setProblem('');
      location.hash = `#/tasks/${key}`;
    } catch (error) {
      setProblem(messageOf(error));
    }
    isSending.current = false;
  }

  return (
    <form class="composer" onSubmit={send}>
      {problem && <Problem text={problem} />}
      <textarea
        ref={box}
        rows={3}
        value={text}
        aria-label={to ? 'Follow-up' : 'New task'}
        placeholder={to ? 'Ask a question, or ask for a change' : 'Describe the change that you want'}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && send(event)}
      />
      <span class="hint">Enter sends. Shift+Enter starts a new line.</span>
      <button type="submit" class="button primary" disabled={text.trim() === ''}>
        <Icon name="send" />
        Send
      </button>
    </form>
  );
}
