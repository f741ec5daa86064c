// Unsent text, for each chat. It is kept outside the components, because a send may end after its chat was left.
import { useEffect, useState } from 'preact/hooks';
import { type ApiError, post } from './client.ts';
import { hashOf } from './route.ts';

/** The name of the chat that starts a task. Every other chat is named by its task's key. */
export const NEW_TASK = 'new';

export interface Draft {
  text: string;
  /** The repository that a new task is for. */
  repo?: string;
  /** The Idempotency-Key of a send that may or may not have arrived. The next send uses it again. */
  sendId?: string;
  isSending?: boolean;
  /** Why the gate refused this text. */
  refusal?: string;
}

const drafts = new Map<string, Draft>();

function read(chat: string): Draft {
  return drafts.get(chat) ?? JSON.parse(sessionStorage.getItem(`draft:${chat}`) ?? '{"text":""}');
}

function update(chat: string, change: Partial<Draft>): void {
  const draft = { ...read(chat), ...change };
  drafts.set(chat, draft);
  try {
    sessionStorage.setItem(
      `draft:${chat}`,
      JSON.stringify({ text: draft.text, repo: draft.repo, sendId: draft.sendId }),
    );
  } catch {
    // A paste of megabytes does not fit. It is still kept until the page is reloaded.
  }
  dispatchEvent(new Event('draft'));
}

export function useDraft(chat: string): Draft {
  const [, setVersion] = useState(0);
  useEffect(() => {
    const redraw = (): void => setVersion((version) => version + 1);
    addEventListener('draft', redraw);
    redraw();
    return () => removeEventListener('draft', redraw);
  }, []);
  return read(chat);
}

export function editDraft(chat: string, text: string): void {
  // Whoever empties the box starts another message.
  update(chat, { text, refusal: undefined, ...(text === '' && { sendId: undefined }) });
}

export function chooseRepository(repo: string): void {
  update(NEW_TASK, { repo, refusal: undefined });
}

export async function sendDraft(chat: string): Promise<void> {
  // `randomUUID` is missing when the page is served over plain HTTP from another machine.
  const { text, repo, isSending, sendId = crypto.getRandomValues(new Uint32Array(4)).join('-') } = read(chat);
  if (isSending) return;
  update(chat, { sendId, isSending: true, refusal: undefined });
  try {
    const path = chat === NEW_TASK ? '/tasks' : `/tasks/${encodeURIComponent(chat)}/messages`;
    const { key } = await post<{ key: string }>(path, { text, repo }, { 'idempotency-key': sendId });
    afterSend(chat, text, key);
  } catch (error) {
    const { status, message } = error as ApiError;
    update(chat, status === 0 ? { isSending: false } : { isSending: false, sendId: undefined, refusal: message });
  }
}

/** Takes what was sent out of the box, and keeps what was typed meanwhile. A reader who is still there sees the task. */
function afterSend(chat: string, sent: string, key: string): void {
  const { text } = read(chat);
  const rest = text.startsWith(sent) ? text.slice(sent.length).trimStart() : text;
  const opensTask = chat === NEW_TASK && location.hash === hashOf('tasks', NEW_TASK);
  update(chat, { text: opensTask ? '' : rest, sendId: undefined, isSending: false });
  if (!opensTask) return;
  update(key, { text: read(key).text + rest });
  location.hash = hashOf('tasks', key);
}
