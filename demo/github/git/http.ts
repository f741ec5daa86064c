import type { Call, Reply } from '../../server.ts';
import { followRefs } from '../pushes.ts';
import type { User } from '../records.ts';
import type { Site } from '../site.ts';
import { authenticate, mayWrite } from '../users.ts';
import { runGit } from './run.ts';

const SMART_HTTP = /^\/([^/]+\/[^/]+)\.git(\/info\/refs|\/git-upload-pack|\/git-receive-pack)$/;

export function gitOperation({ url }: Call): 'git fetch' | 'git push' | undefined {
  if (!SMART_HTTP.test(url.pathname)) return undefined;
  return (url.searchParams.get('service') ?? url.pathname).endsWith('git-receive-pack') ? 'git push' : 'git fetch';
}

/** Even a fetch needs a token, as for a private repository, so that a client that forgets it is found out. */
export function answerGit(site: Site, call: Call): Reply {
  const [, repo, path = ''] = SMART_HTTP.exec(call.url.pathname) ?? [];
  const user = authenticate(site, call.headers.authorization);
  if (!user || !/^basic /i.test(call.headers.authorization ?? '')) {
    return text(401, 'Invalid username or token.', { 'www-authenticate': 'Basic realm="GitHub"' });
  }
  if (repo !== site.repo) return text(404, 'Repository not found.');
  if (gitOperation(call) === 'git fetch') {
    publishPullRefs(site);
    return httpBackend(site, call, path, user);
  }
  if (site.isArchived) return text(403, 'This repository was archived so it is read-only.');
  if (!mayWrite(user) || user.isReadOnlyToken) return text(403, `Permission to ${repo}.git denied to ${user.login}.`);
  const reply = httpBackend(site, call, path, user);
  if (call.method === 'POST') followRefs(site, user.login);
  return reply;
}

function text(status: number, body: string, headers: Record<string, string> = {}): Reply {
  return { status, headers: { 'content-type': 'text/plain', ...headers }, body };
}

/** Left until somebody fetches, which saves a process for every pull request and push. */
function publishPullRefs({ repository, pulls }: Site): void {
  const stale = pulls
    .map((pull) => ({ ref: `refs/pull/${pull.number}/head`, sha: pull.head }))
    .filter(({ ref, sha }) => repository.refs.get(ref) !== sha);
  if (stale.length === 0) return;
  repository.git(['update-ref', '--stdin'], { input: stale.map(({ ref, sha }) => `update ${ref} ${sha}\n`).join('') });
  for (const { ref, sha } of stale) repository.refs.set(ref, sha);
}

function httpBackend({ repository }: Site, call: Call, path: string, user: User): Reply {
  const output = runGit(repository.dir, ['http-backend'], {
    input: call.body,
    env: {
      GIT_PROJECT_ROOT: repository.dir,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: path,
      REMOTE_USER: user.login,
      REQUEST_METHOD: call.method,
      QUERY_STRING: call.url.search.slice(1),
      CONTENT_TYPE: call.headers['content-type'] ?? '',
      CONTENT_LENGTH: String(call.body.length),
      HTTP_CONTENT_ENCODING: call.headers['content-encoding'] ?? '',
      HTTP_GIT_PROTOCOL: String(call.headers['git-protocol'] ?? ''),
    },
  });
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}
