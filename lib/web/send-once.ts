// A client that got no answer cannot know whether its text arrived. With an Idempotency-Key, it can safely send again.
import { HTTPException } from 'hono/http-exception';
import { fact } from '../store/facts.ts';
import type { Store } from '../store/store.ts';
import { digest } from '../text/format.ts';

/** A repeat comes within a few sends of the original. */
const SENDS_KEPT = 200;

/** `id` and `content` are digests. `task` is the key that was answered. */
const recentSends = fact<{ id: string; content: string; task: string }[]>('recent-sends');

/** Calls `send`, which returns a task's key, unless a request with the same Idempotency-Key has done so already. */
export function sendOnce(store: Store, request: Request, text: string, send: () => string): string {
  const header = request.headers.get('idempotency-key');
  if (!header) return send();
  const [id, content] = [digest(`${new URL(request.url).pathname} ${header}`, 24), digest(text.trim())];
  return store.transaction(() => {
    const sends = recentSends.read(store) ?? [];
    const earlier = sends.find((one) => one.id === id);
    if (earlier?.content === content) return earlier.task;
    if (earlier) {
      const message = `This was not sent, because an earlier version of it did arrive, in ${earlier.task}`;
      throw new HTTPException(409, { message });
    }
    const task = send();
    recentSends.write(store, [...sends, { id, content, task }].slice(-SENDS_KEPT));
    return task;
  });
}
