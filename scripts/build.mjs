// Bundles the sources into dist/. Plain JavaScript, because Node 20 runs no TypeScript.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** A running gate or worker may still load a chunk of the build that it started from. */
const OLD_CHUNKS_KEPT_MS = 14 * 86_400_000;
/**
 * Loading their many files, and the parts that go unused, would be most of the time and memory that a process takes.
 * Import zod as `* as z`: its export `z` holds all of it, forty languages included.
 */
const BUNDLED = [
  '@hono/node-server',
  '@linear/sdk',
  '@modelcontextprotocol/sdk',
  '@octokit/rest',
  'commander',
  'dotenv',
  'execa',
  'hono',
  'picomatch',
  'zod',
];

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const common = { absWorkingDir: root, outdir: dist, bundle: true, format: 'esm', metafile: true, write: false };
const forNode = {
  ...common,
  splitting: true,
  platform: 'node',
  target: 'node20',
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  banner: {
    js: "import { createRequire as __requireAt } from 'node:module'; const require = __requireAt(import.meta.url);",
  },
};

// What `status` shares with the other commands would be split into thirty chunks, and loading them takes longer than
// its work does. So it is built apart, with copies of its own.
const status = await build({ ...forNode, entryPoints: ['lib/cli/status.ts'] });
const leaveStatusOut = {
  name: 'leave-status-out',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\.\/status\.ts$/ }, () => ({ path: './status.js', external: true })),
};
const program = await build({
  ...forNode,
  entryPoints: { cli: 'lib/cli/main.ts', gate: 'lib/cli/detached-gate.ts', worker: 'lib/cli/worker.ts' },
  plugins: [leaveStatusOut],
});

// The page takes its words from lib/plan, whose files import Node's modules for what the page does not use.
const dropNodeImports = {
  name: 'drop-node-imports',
  setup: (bundler) => bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
};
const page = await build({
  ...common,
  entryPoints: ['main.tsx', 'index.html', 'moon.svg'].map((file) => ({ in: `lib/web/page/${file}`, out: 'page' })),
  loader: { '.html': 'copy', '.svg': 'copy' },
  minify: true,
  plugins: [dropNodeImports],
});

const builds = [status, program, page];
const outputFiles = builds.flatMap((one) => one.outputFiles);
mkdirSync(dist, { recursive: true });
// Chunks before the entry points that name them, and each file whole or not at all.
const isChunk = ({ path }) => basename(path).includes('-');
for (const { path, contents } of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a))) {
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}
for (const path of readdirSync(dist).map((name) => join(dist, name))) {
  const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  if (writtenAt < Date.now() - OLD_CHUNKS_KEPT_MS) rmSync(path, { force: true });
}
// cli.mjs builds again when one of these is newer than the list.
const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const sources = new Set([
  'package.json',
  'scripts/build.mjs',
  ...inputs.filter((path) => !path.includes('node_modules/')),
]);
writeFileSync(join(dist, '.sources'), [...sources].join('\n'));
