import { createContext } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type ApiError, get } from './client.ts';

/** Quick enough to look live. The gate answers from its store, with no request to a service. */
export const POLLED = { everyMs: 2_000 };

/** True while the gate does not answer. One banner says so, and no part of the page may look live. */
export const Offline = createContext(false);

export interface ApiState<T> {
  /** The last successful response. It is kept after an error, and during a reload. */
  data?: T;
  error?: ApiError;
  /** True until the first response, and after `reload` until the next. */
  isLoading: boolean;
  reload(): void;
}

type Answer<T> = Pick<ApiState<T>, 'data' | 'error'>;

/** Fetches a route, unless `path` is null. With `everyMs`, it polls while the page is visible. */
export function useApi<T>(path: string | null, options: { everyMs?: number; limitMs?: number } = {}): ApiState<T> {
  const { everyMs, limitMs } = options;
  const [round, setRound] = useState(0);
  const [answer, setAnswer] = useState<Answer<T> & { path?: string; round?: number }>({});
  useEffect(() => {
    if (path === null) return;
    let timer: number | undefined;
    let latest = 0;
    const read = async (): Promise<void> => {
      clearTimeout(timer);
      const mine = ++latest;
      const next: Answer<T> = await get<T>(path, limitMs).then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (mine !== latest) return;
      setAnswer((last) => ({ path, round, data: last.path === path ? last.data : undefined, ...next }));
      if (everyMs && !document.hidden) timer = window.setTimeout(read, everyMs);
    };
    const listening = new AbortController();
    const refreshEvents = everyMs ? ['posted', 'visibilitychange', 'hashchange'] : [];
    for (const name of refreshEvents) addEventListener(name, read, { signal: listening.signal });
    read();
    return () => {
      latest++;
      clearTimeout(timer);
      listening.abort();
    };
  }, [path, everyMs, limitMs, round]);

  const isLoading = path !== null && (answer.path !== path || answer.round !== round);
  const { data, error }: Answer<T> = answer.path === path ? answer : {};
  return { data, error: isLoading ? undefined : error, isLoading, reload: () => setRound(round + 1) };
}
