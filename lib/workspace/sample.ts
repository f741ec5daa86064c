import type { Sample } from '../plan/conventions.ts';
import type { Git } from './git.ts';

/** Enough to show a habit, and few enough to follow a change of habit. */
const COMMITS = 50;
const MAX_FILES = 20;
/** These say something by being there. */
const CONFIG_FILE = /^(\.github\/)?(\.?commitlint(rc|\.config)\b.*|cog\.toml|semantic\.ya?ml|dco(\.\w+)?)$/i;
/** These count if they hold one of the words. */
const OTHER_FILE =
  /^(\.github\/workflows\/.*|(\.github\/)?contributing(\.\w+)?|package\.json|pyproject\.toml|\.cz\.\w+|\.pre-commit-config\.yaml)$/i;
const WORDS = 'conventional|commitlint|semantic-p|signed-off-by|certificate of origin|dco';

/** Reads what a commit's files and history show of its repository's conventions. Nothing of it is run. */
export async function readSample(git: Git, commit: string): Promise<Sample> {
  const log = await git.paths(['log', '-z', '--no-merges', `-${COMMITS}`, '--format=%an%n%B', commit]);
  const commits = log.map((entry) => {
    const [author = '', ...lines] = entry.split('\n');
    return { author, message: lines.join('\n') };
  });
  const paths = await git.paths(['ls-tree', '-z', '--name-only', commit, '--', '.', '.github/', '.github/workflows/']);
  const found = [...paths.filter((path) => CONFIG_FILE.test(path)), ...(await withWords(git, commit, paths))];
  const files: Sample['files'] = {};
  for (const path of found.slice(0, MAX_FILES)) {
    // It fails for a folder of that name.
    const { ok, stdout } = await git.attempt(['cat-file', 'blob', `${commit}:${path}`]);
    if (ok) files[path] = stdout;
  }
  return { commits, files };
}

async function withWords(git: Git, commit: string, paths: string[]): Promise<string[]> {
  const others = paths.filter((path) => OTHER_FILE.test(path));
  if (others.length === 0) return [];
  const { stdout } = await git.attempt(['grep', '-z', '-l', '-i', '-E', WORDS, commit, '--', ...others]);
  return others.filter((path) => stdout.includes(`${commit}:${path}\0`));
}
