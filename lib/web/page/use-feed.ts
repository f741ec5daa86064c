import { useEffect, useState } from 'preact/hooks';
import type { FeedEvent } from '../feed.ts';
import { request } from './client.ts';

/** Bounds the page's memory. Earlier events are fetched on request. */
export const EVENTS_SHOWN = 300;
/** Events are rendered in batches, so that a burst does not freeze the page. */
const DRAW_MS = 100;
const RECONNECT_MS = 1_000;

export function feedQuery(key: string | null): string {
  return `last=${EVENTS_SHOWN}${key === null ? '' : `&key=${encodeURIComponent(key)}`}`;
}

/** The latest events of one ticket, or of all. EventSource cannot send a token, so this reads the stream itself. */
export function useFeed(key: string | null): { events: FeedEvent[]; isLive: boolean } {
  const [events, setEvents] = useState<FeedEvent[]>([]);
  const [isLive, setLive] = useState(false);
  useEffect(() => {
    let connection = new AbortController();
    let buffered: FeedEvent[] = [];
    let drawing: number | undefined;

    function take(frames: string[]): void {
      for (const frame of frames) {
        if (frame.includes('\nevent: reset\n')) buffered = [];
        else if (frame.startsWith('id: ')) buffered.push(JSON.parse(frame.slice(frame.indexOf('{'))));
      }
      buffered = buffered.slice(-EVENTS_SHOWN);
      drawing ??= window.setTimeout(() => {
        drawing = undefined;
        setEvents([...buffered]);
      }, DRAW_MS);
    }

    async function listen(signal: AbortSignal): Promise<void> {
      const last = buffered.at(-1);
      const headers: HeadersInit = last ? { 'last-event-id': String(last.id) } : {};
      const { body } = await request(`/feed?${feedQuery(key)}`, { signal, headers });
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      setLive(true);
      let rest = '';
      for (let read = await reader?.read(); read?.done === false && !signal.aborted; read = await reader?.read()) {
        const frames = (rest + read.value).split('\n\n');
        rest = frames.pop() ?? '';
        take(frames);
      }
    }

    async function stayConnected(signal: AbortSignal): Promise<void> {
      // The error is ignored here: the status request fails too, and the banner shows that.
      await listen(signal).catch(() => {});
      if (signal.aborted) return;
      setLive(false);
      setTimeout(() => stayConnected(signal), RECONNECT_MS);
    }

    // A browser allows six connections to one server, which tabs in the background must not use up.
    function connectIfVisible(): void {
      connection.abort();
      connection = new AbortController();
      if (!document.hidden) stayConnected(connection.signal);
    }

    addEventListener('visibilitychange', connectIfVisible);
    connectIfVisible();
    return () => {
      removeEventListener('visibilitychange', connectIfVisible);
      connection.abort();
      clearTimeout(drawing);
    };
  }, [key]);
  return { events, isLive };
}
