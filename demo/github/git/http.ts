import type { Call, Reply } from '../../server.ts';
import { followRefs } from '../pushes.ts';
import type { User } from '../records.ts';
import type { Shared, Site } from '../site.ts';
import { admit } from './hosted.ts';
import { refusePush } from './receive.ts';
import type { BareRepository } from './repository.ts';
import { runGit } from './run.ts';

const SMART_HTTP = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-upload-pack|\/git-receive-pack)$/;

export function gitOperation({ url }: Call): 'git fetch' | 'git push' | undefined {
  if (!SMART_HTTP.test(url.pathname)) return undefined;
  return (url.searchParams.get('service') ?? url.pathname).endsWith('git-receive-pack') ? 'git push' : 'git fetch';
}

export function answerGit(host: Shared, call: Call): Reply {
  const [, repo = '', path = ''] = SMART_HTTP.exec(call.url.pathname) ?? [];
  const isPush = gitOperation(call) === 'git push';
  const admitted = admit(host, call, repo, isPush);
  if ('status' in admitted) {
    const { status, message } = admitted;
    return text(status, message, status === 401 ? { 'www-authenticate': 'Basic realm="GitHub"' } : {});
  }
  const { repository, site, user } = admitted;
  if (!isPush || !site || !user) {
    if (site) publishPullRefs(site);
    return httpBackend(repository, call, path, user);
  }
  const reply = refusePush(site, call, user) ?? httpBackend(repository, call, path, user);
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

function httpBackend(repository: BareRepository, call: Call, path: string, user: User | undefined): Reply {
  const output = runGit(repository.dir, ['http-backend'], {
    input: call.body,
    mayFail: true,
    env: {
      GIT_PROJECT_ROOT: repository.dir,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: path,
      REMOTE_USER: user?.login ?? '',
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
