// The prepared workspaces on disk. All that processes share comes and goes by one rename, so a kill leaves no half.
import { randomBytes } from 'node:crypto';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { identify } from '../machine/identity.ts';
import { type Argv, run } from '../machine/run.ts';
import { type Installation, type Prepared, SPARES } from '../plan/prepared.ts';
import { oneLine } from '../text/format.ts';
import { measure } from './movable.ts';

/** Enough for some gigabytes of small files, on a slow disk. */
const TIMEOUT_MS = 30 * 60_000;
/** Blocks are shared where the file system can copy on write. Files never are. */
const COPY: Argv = ['cp', '-RPp', process.platform === 'darwin' ? '-c' : '--reflink=auto'];
/** In the name of a folder that a process is still filling. */
const UNFINISHED = /^unfinished-(\d+)-/;
const RECORD = 'record.json';
const ORIGINAL = 'original';
/** An empty file in a copy, whose time says when the copy was complete. */
const COPIED = '.copied';

const randomName = (): string => randomBytes(8).toString('hex');

export class PreparedFolder {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  list(): Prepared[] {
    return this.#names().flatMap((name) => {
      try {
        const prepared: Prepared = JSON.parse(readFileSync(join(this.#dir, name, RECORD), 'utf8'));
        return prepared.id === name ? [prepared] : [];
      } catch {
        return [];
      }
    });
  }

  /** The spare copies that are ready. */
  sparesOf(id: string): string[] {
    return this.#sparePaths(id).filter((path) => existsSync(path));
  }

  heldBytes(): number {
    const held = (one: Prepared): number =>
      'installation' in one ? one.installation.bytes * (1 + this.sparesOf(one.id).length) : 0;
    return this.list().reduce((sum, one) => sum + held(one), 0);
  }

  /** A free path, which `clear` leaves alone while this process lives. It is as deep as a worktree's. */
  unfinished(): string {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    return join(this.#dir, `unfinished-${process.pid}-${randomName()}`);
  }

  /** Moves what was installed out of `tree`, and keeps it. */
  add(prepared: Prepared, tree: string): void {
    const folder = this.unfinished();
    mkdirSync(folder);
    for (const path of 'installation' in prepared ? prepared.installation.paths : []) {
      mkdirSync(dirname(join(folder, ORIGINAL, path)), { recursive: true });
      renameSync(join(tree, path), join(folder, ORIGINAL, path));
    }
    writeFileSync(join(folder, RECORD), JSON.stringify(prepared));
    renameSync(folder, join(this.#dir, prepared.id));
  }

  /** Gives `tree` its own copy: a spare if there is one, or else one that is made now. */
  async moveInto(tree: string, id: string, installation: Installation, signal: AbortSignal): Promise<void> {
    const { paths } = installation;
    for (const folder of new Set(paths.map(dirname))) {
      const isOwn = realpathSync(join(tree, folder)) === join(realpathSync(tree), folder);
      if (!isOwn) throw new Error(`${folder} is a link in this tree`);
    }
    const copy = this.unfinished();
    try {
      const hasSpare = this.sparesOf(id).some((spare) => tryRename(spare, copy));
      if (!hasSpare) await this.#copy(COPY, id, installation, copy, signal);
      else if (!(await isUntouched(copy, signal))) throw this.#damaged(id);
      for (const path of paths) {
        if (lstatSync(join(tree, path), { throwIfNoEntry: false })) renameSync(join(tree, path), this.#trash());
        renameSync(join(copy, path), join(tree, path));
      }
    } finally {
      this.discard(copy);
    }
  }

  /** Marks it for the next `clear`, because deleting takes seconds. */
  discard(path: string): void {
    tryRename(path, this.#trash());
  }

  /** Deletes all but these ids with so many spares each, and what living processes are filling. */
  async clear(choose: (all: Prepared[]) => Map<string, number>, signal: AbortSignal): Promise<Map<string, number>> {
    // The names first: what another process adds meanwhile is then not among them.
    const names = this.#names();
    const kept = choose(this.list());
    for (const name of names) {
      const spares = kept.get(name);
      const pid = Number(UNFINISHED.exec(name)?.[1]);
      if (spares !== undefined) for (const spare of this.#sparePaths(name).slice(spares)) this.discard(spare);
      else if (!identify(pid)) this.discard(join(this.#dir, name));
    }
    for (const name of this.#names().filter((one) => one.startsWith('trash-'))) {
      signal.throwIfAborted();
      const options = { signal, timeoutMs: TIMEOUT_MS };
      const remove: Argv = ['nice', 'rm', '-rf', join(this.#dir, name)];
      if ((await run(remove, options)).ok) continue;
      signal.throwIfAborted();
      await run(['chmod', '-R', 'u+rwx', join(this.#dir, name)], options);
      await run(remove, options);
    }
    return kept;
  }

  /** Only one process may do this at a time. */
  async addSpares(id: string, wanted: number, signal: AbortSignal): Promise<void> {
    const prepared = this.list().find((one) => one.id === id);
    if (!prepared || 'refusal' in prepared) return;
    for (const spare of this.#sparePaths(id).slice(0, wanted)) {
      if (existsSync(spare)) continue;
      const copy = this.unfinished();
      try {
        await this.#copy(['nice', ...COPY], id, prepared.installation, copy, signal);
        renameSync(copy, spare);
      } finally {
        this.discard(copy);
      }
    }
  }

  async #copy(
    command: Argv,
    id: string,
    { paths, fingerprint }: Installation,
    target: string,
    signal: AbortSignal,
  ): Promise<void> {
    signal.throwIfAborted();
    const original = join(this.#dir, id, ORIGINAL);
    const { ok, stderr } = await run([...command, original, target], { signal, timeoutMs: TIMEOUT_MS });
    if (!ok) throw new Error(`the prepared workspace could not be copied: ${oneLine(stderr)}`);
    writeFileSync(join(target, COPIED), '');
    if (measure(target, paths).fingerprint !== fingerprint) throw this.#damaged(id);
  }

  #damaged(id: string): Error {
    this.discard(join(this.#dir, id));
    return new Error('something has changed the prepared workspace, so it was deleted');
  }

  #sparePaths(id: string): string[] {
    return Array.from({ length: SPARES }, (_, index) => join(this.#dir, id, `spare-${index + 1}`));
  }

  #trash(): string {
    return join(this.#dir, `trash-${randomName()}`);
  }

  #names(): string[] {
    return existsSync(this.#dir) ? readdirSync(this.#dir) : [];
  }
}

/** Several times faster than a fingerprint, and a ticket is waiting. */
async function isUntouched(copy: string, signal: AbortSignal): Promise<boolean> {
  const find: Argv = ['find', copy, '-mindepth', '1', '-cnewer', join(copy, COPIED)];
  const { ok, stdout } = await run(find, { signal, timeoutMs: TIMEOUT_MS });
  signal.throwIfAborted();
  return ok && stdout === '';
}

/** False if it is gone, as when another process was first. */
function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false;
    throw error;
  }
}
