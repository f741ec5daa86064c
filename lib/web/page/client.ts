// The token is kept in localStorage, because a browser would send a cookie to every port on this machine.
const TOKEN = 'token';

export class ApiError extends Error {
  /** 0 if the gate did not answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Moves the token that `open` put in the URL into localStorage. */
export function storeTokenFromUrl(): void {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (!token) return;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, '', '/');
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { authorization: `Bearer ${localStorage.getItem(TOKEN)}`, ...init.headers };
  const response = await fetch(`/api${path}`, { ...init, headers }).catch(() => {
    throw new ApiError(0, 'The gate does not answer');
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `HTTP ${response.status}` }));
  throw new ApiError(response.status, error);
}

/** Afterwards, the page refreshes its data. */
export async function post<T>(path: string, body: object = {}): Promise<T> {
  const headers = { 'content-type': 'application/json' };
  const response = await request(path, { method: 'POST', headers, body: JSON.stringify(body) });
  dispatchEvent(new Event('posted'));
  return response.json();
}
