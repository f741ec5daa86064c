import { join } from 'node:path';
import type { Git } from './git.ts';
import { patternFor } from './leftovers.ts';

/**
 * A file that was committed with CRLF, and that .gitattributes marks as `text`, looks modified for ever: git would store
 * it with LF. Marking it `text=auto` here makes git, ours and the agent's, store it as it is.
 */
export async function keepLineEndings(git: Git, commit: string): Promise<void> {
  const paths = await git.paths(['ls-tree', '-r', '-z', '--name-only', commit]);
  if (!paths.some((path) => /(^|\/)\.gitattributes$/.test(path))) return;
  const env = { GIT_INDEX_FILE: join(git.gitDir, 'attributes-index') };
  await git.run(['read-tree', commit], { env });
  const input = paths.map((path) => `${path}\0`).join('');
  const attributes = await git.run(['check-attr', '--cached', '--stdin', '-z', 'text', 'eol'], { env, input });
  const converted = new Set<string>();
  for (const [, path = '', text, eol] of attributes.matchAll(/([^\0]+)\0text\0([^\0]*)\0\1\0eol\0([^\0]*)\0/g)) {
    if (text === 'set' || (text === 'unspecified' && (eol === 'lf' || eol === 'crlf'))) converted.add(path);
  }
  if (converted.size === 0) return;

  // It exits with 1 if nothing matches.
  const { stdout } = await git.attempt(['grep', '--cached', '-l', '-z', '-I', '-f', '-'], { env, input: '\r$\n' });
  const lines = stdout
    .split('\0')
    .filter((path) => converted.has(path))
    .map((path) => `${JSON.stringify(patternFor(path))} text=auto\n`);
  if (lines.length > 0) git.writeFile('info/attributes', `${git.readFile('info/attributes') ?? ''}${lines.join('')}`);
}
