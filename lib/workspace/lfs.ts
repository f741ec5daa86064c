// Moves LFS content between a server and our bare copy of its repository.
import { existsSync } from 'node:fs';
import { ServiceError } from '../domain/errors.ts';
import { withRetries } from '../machine/retry.ts';
import { oneLine } from '../text/format.ts';
import { hasGitLfs } from './git.ts';
import { contentFile, lfsStoreOf, MAX_POINTER_BYTES, parsePointer } from './lfs-store.ts';
import type { Remote } from './remote.ts';
import { httpUrlOf } from './repository-url.ts';

/** Keeps a command line short. */
const UPLOADS_AT_ONCE = 500;
const REFUSED = /\[4\d\d\]|budget|quota|not found|denied|disabled|credentials|(authorization|client) error/i;

/** git-lfs gets the token only here, in a repository that has no files, and so no .lfsconfig to obey. */
export class Lfs {
  readonly #remote: Remote;

  constructor(remote: Remote) {
    this.#remote = remote;
  }

  async isUsedBy(commit: string): Promise<boolean> {
    const files = await this.#remote.git.filesMatching(commit, '^[^#]*filter=lfs', ['.gitattributes']);
    return files.length > 0;
  }

  /** The server that a commit's .lfsconfig names, unless that is the repository's own. It is never used. */
  async otherServerOf(commit: string): Promise<string | null> {
    const { git, url } = this.#remote;
    const settings = await git.settingsIn(`${commit}:.lfsconfig`);
    const named = ['lfs.url', 'lfs.pushurl', 'remote.origin.lfsurl'].flatMap((key) => settings.get(key) ?? []);
    return named.find((one) => httpUrlOf(one.replace(/\/info\/lfs\/?$/, ''), url) !== httpUrlOf(url, url)) ?? null;
  }

  /** Downloads a commit's files, but for those that its .lfsconfig excludes. */
  async download(commit: string): Promise<void> {
    if (!hasGitLfs() || !(await this.isUsedBy(commit))) return;
    const settings = await this.#remote.git.settingsIn(`${commit}:.lfsconfig`);
    const filters = [...settings].filter(([key]) => /^lfs\.fetch(in|ex)clude$/.test(key));
    await this.#transfer(['fetch', 'origin', commit], Object.fromEntries(filters));
  }

  /** What GitHub refuses stays a pointer, which `doctor` reports. Does nothing for a commit that is not pushed yet. */
  async downloadWhatIsThere(...commits: string[]): Promise<void> {
    for (const commit of new Set(commits)) await this.download(commit).catch(throwUnlessRefused);
  }

  /** Downloads what these pointers stand for, if the server has it. */
  async downloadPointers(pointers: string[]): Promise<void> {
    if (!hasGitLfs() || pointers.length === 0) return;
    const { git } = this.#remote;
    // git-lfs fetches by commit, so they are put in one.
    const entries: string[] = [];
    for (const input of pointers) {
      entries.push(`100644 blob ${await git.run(['hash-object', '-w', '--stdin'], { input })}\t${entries.length}\n`);
    }
    const tree = await git.run(['mktree'], { input: entries.join('') });
    const commit = await git.run(['commit-tree', tree, '-m', 'Pointers']);
    await this.#transfer(['fetch', 'origin', commit]).catch(throwUnlessRefused);
  }

  /** Uploads the content of every pointer that pushing the commit would send. `env` tells git where the commit is. */
  async upload(commit: string, env: Record<string, string>): Promise<void> {
    const { git } = this.#remote;
    if (!existsSync(lfsStoreOf(git))) return;
    const small = `--filter=blob:limit=${MAX_POINTER_BYTES + 1}`;
    const ids = await git.run(['rev-list', '--objects', '--no-object-names', small, commit, '--not', '--remotes'], {
      env,
    });
    const objects = await git.run(['cat-file', '--batch=\x01%(objecttype)'], { input: ids && `${ids}\n`, env });
    const pointers = objects.split('\x01blob\n').map((text) => parsePointer(text.split('\x01')[0] ?? ''));
    const oids = [...new Set(pointers.flatMap((pointer) => pointer?.oid ?? []))];
    // The scan has reported the others.
    const stored = oids.filter((oid) => existsSync(contentFile(git, oid)));
    while (stored.length > 0) {
      await this.#transfer(['push', '--object-id', 'origin', ...stored.splice(0, UPLOADS_AT_ONCE)]);
    }
  }

  #transfer(args: string[], filters: Record<string, string> = {}): Promise<void> {
    const remote = this.#remote;
    const server = `${remote.url.replace(/(\.git)?\/*$/, '.git')}/info/lfs`;
    const config = {
      ...filters,
      'lfs.url': server,
      'lfs.pushurl': server,
      'lfs.transfer.maxretries': '1',
    };
    return withRetries(async () => {
      // The storage that the server sends us on to has credentials of its own, and refuses a second one.
      const access = await remote.access(`${server}/objects/batch`);
      const { ok, stderr } = await remote.git.attempt(['lfs', ...args], { config: { ...config, ...access } });
      if (ok) return;
      const kind = REFUSED.test(stderr) ? 'refused' : 'temporary';
      // A storage address is signed, and so a credential.
      throw new ServiceError('GitHub', kind, `git lfs ${args[0]}: ${oneLine(stderr.replace(/\?\S+/g, ''), 600)}`);
    });
  }
}

function throwUnlessRefused(error: unknown): void {
  if (!(error instanceof ServiceError && error.kind === 'refused')) throw error;
}
