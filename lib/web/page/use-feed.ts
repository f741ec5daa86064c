import { useEffect, useState } from 'preact/hooks';
import type { FeedEvent, FeedPage } from '../feed.ts';
import { request } from './client.ts';

/** Bounds the page's memory. Other events are fetched on request. */
export const EVENTS_SHOWN = 300;
/** One more than is shown, which tells whether there are earlier ones. */
const EVENTS_KEPT = EVENTS_SHOWN + 1;
/** Events are rendered in batches, so that a burst does not freeze the page. */
const DRAW_MS = 100;
const RECONNECT_MS = 1_000;
/** The gate sends a comment every 15 seconds, so a stream that is silent for longer is dead. */
const SILENCE_MS = 20_000;

export type Connection = 'connecting' | 'live' | 'lost';

export function keyParameter(key: string | null): string {
  return key === null ? '' : `&key=${encodeURIComponent(key)}`;
}

function pageOf(events: FeedEvent[]): FeedPage {
  const hasEarlier = events.length > EVENTS_SHOWN;
  return { events: events.slice(-EVENTS_SHOWN), laterResults: [], hasEarlier, hasLater: false };
}

/** The latest events of one ticket, or of all. EventSource cannot send a token, so this reads the stream itself. */
export function useFeed(key: string | null): { latest: FeedPage; connection: Connection } {
  const [latest, setLatest] = useState(() => pageOf([]));
  const [connection, setConnection] = useState<Connection>('connecting');
  useEffect(() => {
    let listening = new AbortController();
    let buffered: FeedEvent[] = [];
    let drawing: number | undefined;

    function take(frames: string[]): void {
      for (const frame of frames) {
        if (frame.includes('\nevent: reset\n')) buffered = [];
        else if (frame.startsWith('id: ')) buffered.push(JSON.parse(frame.slice(frame.indexOf('{'))));
      }
      buffered = buffered.slice(-EVENTS_KEPT);
      drawing ??= window.setTimeout(() => {
        drawing = undefined;
        setLatest(pageOf(buffered));
        setConnection('live');
      }, DRAW_MS);
    }

    async function listen(stopped: AbortSignal): Promise<void> {
      const silence = new AbortController();
      const signal = AbortSignal.any([stopped, silence.signal]);
      const startTimer = (): number => window.setTimeout(() => silence.abort(), SILENCE_MS);
      let timer = startTimer();
      const last = buffered.at(-1);
      const headers: HeadersInit = last ? { 'last-event-id': String(last.id) } : {};
      const { body } = await request(`/feed?last=${EVENTS_KEPT}${keyParameter(key)}`, { signal, headers });
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      let rest = '';
      for (let read = await reader?.read(); read?.done === false && !signal.aborted; read = await reader?.read()) {
        clearTimeout(timer);
        timer = startTimer();
        const frames = (rest + read.value).split('\n\n');
        rest = frames.pop() ?? '';
        take(frames);
      }
    }

    async function stayConnected(stopped: AbortSignal): Promise<void> {
      // Whether the stream failed or ended, the connection is lost.
      await listen(stopped).catch(() => {});
      if (stopped.aborted) return;
      setConnection('lost');
      setTimeout(() => stayConnected(stopped), RECONNECT_MS);
    }

    // A browser allows six connections to one server, which tabs in the background must not use up.
    function connectIfVisible(): void {
      listening.abort();
      listening = new AbortController();
      if (!document.hidden) stayConnected(listening.signal);
    }

    addEventListener('visibilitychange', connectIfVisible);
    connectIfVisible();
    return () => {
      removeEventListener('visibilitychange', connectIfVisible);
      listening.abort();
      clearTimeout(drawing);
    };
  }, [key]);
  return { latest, connection };
}
