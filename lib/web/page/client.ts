// The token is kept in localStorage, because a browser would send a cookie to every port on this machine.
const TOKEN = 'token';
/** The gate answers from its store in milliseconds. One that takes this long is suspended or stuck. */
const ANSWER_MS = 5_000;

export class ApiError extends Error {
  /** 0 if the gate did not answer. */
  readonly status: number;

  constructor(status = 0, message = 'The gate did not answer') {
    super(message);
    this.status = status;
  }
}

/** The token of the link that was followed. The link may be old, so it is tried only if the stored token is refused. */
let linkToken: string | undefined;

export function takeTokenFromUrl(): void {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (!token) return;
  linkToken = token;
  history.replaceState(null, '', '/');
}

function noAnswer(): never {
  throw new ApiError();
}

async function fetchWithToken(path: string, init: RequestInit): Promise<Response> {
  const send = (token: string | null): Promise<Response> =>
    fetch(`/api${path}`, { ...init, headers: { authorization: `Bearer ${token}`, ...init.headers } });
  const response = await send(localStorage.getItem(TOKEN));
  const offered = linkToken;
  if (response.status !== 401 || !offered) return response;
  const second = await send(offered);
  if (second.status !== 401) localStorage.setItem(TOKEN, offered);
  return second;
}

/** Every request has a time limit, unless it brings a `signal` of its own. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const signal = init.signal ?? AbortSignal.timeout(ANSWER_MS);
  const response = await fetchWithToken(path, { ...init, signal }).catch(noAnswer);
  if (response.ok) return response;
  const body = await response.json().catch(noAnswer);
  // Any other error comes from a tunnel, or from another program that has taken the port.
  throw typeof body?.error === 'string' ? new ApiError(response.status, body.error) : new ApiError();
}

export async function get<T>(path: string, limitMs = ANSWER_MS): Promise<T> {
  const response = await request(path, { signal: AbortSignal.timeout(limitMs) });
  return response.json().catch(noAnswer);
}

/** Afterwards, the page refreshes its data. */
export async function post<T>(path: string, body: object = {}, more: Record<string, string> = {}): Promise<T> {
  const headers = { 'content-type': 'application/json', ...more };
  const response = await request(path, { method: 'POST', headers, body: JSON.stringify(body) });
  dispatchEvent(new Event('posted'));
  return response.json().catch(noAnswer);
}
