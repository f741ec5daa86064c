import { ServiceError } from '../domain/errors.ts';
import { withRetries } from '../machine/retry.ts';
import { oneLine } from '../text/format.ts';
import type { Git } from './git.ts';
import { gitNetworkConfig } from './git-network.ts';

/** Forced and pruned, so that a tag which was moved or deleted is moved or deleted here too. */
export const ALL_TAGS = '+refs/tags/*:refs/tags/*';

const STALLED = { 'http.lowSpeedLimit': '1', 'http.lowSpeedTime': '120' };
const REFUSED = /error: 40[34]|not found|couldn't find remote ref|not our ref|unadvertised object/;
/** Git asks for a name after a 401. */
const NEEDS_LOGIN = 'could not read Username';

export function gitFailure(action: string, output: string, hasToken = true): ServiceError {
  const needsLogin = output.includes(NEEDS_LOGIN);
  const isRefusal = REFUSED.test(output) || (needsLogin && !hasToken);
  const kind = isRefusal ? 'refused' : needsLogin ? 'unauthorised' : 'temporary';
  return new ServiceError('GitHub', kind, `git ${action}: ${oneLine(output, 600)}`);
}

/** A repository on a server, and our bare copy of it, where no agent works. Only this ever holds the token. */
export class Remote {
  readonly git: Git;
  readonly url: string;
  readonly #token: (() => Promise<string>) | null;
  readonly #network: Record<string, string> | undefined;

  constructor(git: Git, url: string, token: (() => Promise<string>) | null, network?: Record<string, string>) {
    this.git = git;
    this.url = url;
    this.#token = token;
    this.#network = network;
  }

  /** Git's settings that send the token to `url`, and to nothing that is not below it. */
  async access(url = this.url): Promise<Record<string, string>> {
    const network = { ...STALLED, ...gitNetworkConfig(this.git.gitDir, this.#network) };
    if (this.#token === null) return network;
    const basic = Buffer.from(`x-access-token:${await this.#token()}`).toString('base64');
    return { ...network, [`http.${url}.extraHeader`]: `Authorization: Basic ${basic}` };
  }

  /** Call it only while no other process is fetching. */
  async fetch(refspecs: string[]): Promise<void> {
    await this.git.init();
    this.git.removeStaleLocks();
    const args = ['fetch', '--quiet', '--prune', this.url, ...refspecs];
    await withRetries(async () => {
      const { ok, stderr } = await this.git.attempt(args, { config: await this.access() });
      if (!ok) throw gitFailure('fetch', stderr, this.#token !== null);
    });
  }
}
