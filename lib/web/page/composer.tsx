import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { whyNotATask } from '../../plan/task-text.ts';
import { Banner, Icon } from './components.tsx';
import { chooseRepository, editDraft, NEW_TASK, sendDraft, useDraft } from './drafts.ts';

/** `repositories` are those to choose from, if there are several. */
export function Composer({ chat, repositories }: { chat: string; repositories?: string[] }): VNode {
  const { text, repo = '', sendId, isSending, refusal } = useDraft(chat);
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => box.current?.focus({ preventScroll: true }), []);
  const whyNot = whyNotATask(text);
  const problem = text.trim() === '' ? null : (whyNot ?? refusal);
  const isUnconfirmed = sendId !== undefined && !isSending;

  function send(event: Event): void {
    event.preventDefault();
    if (!whyNot) sendDraft(chat);
  }

  return (
    <form class="composer" onSubmit={send}>
      {problem && <Banner text={problem} />}
      {repositories && (
        <select aria-label="Repository" value={repo} onChange={(event) => chooseRepository(event.currentTarget.value)}>
          <option value="">Choose a repository</option>
          {repositories.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      <textarea
        ref={box}
        rows={3}
        value={text}
        aria-label={chat === NEW_TASK ? 'New task' : 'Follow-up'}
        placeholder={chat === NEW_TASK ? 'Describe the change that you want' : 'Ask a question, or ask for a change'}
        onInput={(event) => editDraft(chat, event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && send(event)}
      />
      <span class="hint" data-unconfirmed={isUnconfirmed} aria-live="polite">
        {isUnconfirmed
          ? 'This may not have arrived. You can safely send it again: it will not be duplicated.'
          : 'Enter sends. Shift+Enter starts a new line.'}
      </span>
      <button type="submit" class="button primary" disabled={whyNot !== null} aria-busy={isSending}>
        <Icon name="send" />
        {isSending ? 'Sending' : 'Send'}
      </button>
    </form>
  );
}
