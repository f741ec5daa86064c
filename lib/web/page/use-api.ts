import { useEffect, useState } from 'preact/hooks';
import { type ApiError, request } from './client.ts';

/** Quick enough to look live. The gate answers from its store, with no request to a service. */
export const REFRESH_MS = 2_000;

export interface ApiState<T> {
  /** The last successful response. It is kept after an error. */
  data?: T;
  error?: ApiError;
}

/** Fetches a route, unless `path` is null. With `everyMs`, it polls while the page is visible. */
export function useApi<T>(path: string | null, everyMs?: number): ApiState<T> {
  const [answer, setAnswer] = useState<ApiState<T> & { path?: string }>({});
  useEffect(() => {
    if (path === null) return;
    let timer: number | undefined;
    let latest = 0;
    const read = async (): Promise<void> => {
      clearTimeout(timer);
      const mine = ++latest;
      const next: ApiState<T> = await request(path)
        .then(async (response) => ({ data: await response.json() }))
        .catch((error) => ({ error }));
      if (mine !== latest) return;
      setAnswer((last) => ({ path, data: last.path === path ? last.data : undefined, ...next }));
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
  }, [path, everyMs]);
  return answer.path === path ? answer : {};
}
