// Bundles the sources into dist/. Plain JavaScript, because Node 20 runs no TypeScript.
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** A process that started from an earlier build may still load one of its chunks. */
const OLD_CHUNKS_KEPT_MS = 14 * 86_400_000;

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

const common = { absWorkingDir: root, outdir: dist, bundle: true, format: 'esm', metafile: true, write: false };
const programs = await build({
  ...common,
  entryPoints: {
    cli: 'lib/cli/main.ts',
    gate: 'lib/cli/detached-gate.ts',
    worker: 'lib/cli/worker.ts',
    sandbox: 'lib/cli/sandbox.ts',
    relay: 'lib/cli/relay.ts',
  },
  splitting: true,
  platform: 'node',
  target: 'node20',
  // These load files from their own folders. All else is bundled: import zod as `* as z` to leave out its locales.
  external: ['@anthropic-ai/sandbox-runtime', 'libsql', 'playwright-core'],
  // Drops the dependencies' comments and indentation. Names are kept, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  banner: {
    js: "import { createRequire as __requireAt } from 'node:module'; const require = __requireAt(import.meta.url);",
  },
});

// The page imports some text from lib/plan. Those files also import Node's modules, for code that the page does not use.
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

const builds = [programs, page];
mkdirSync(dist, { recursive: true });
// A running gate may start a worker at any moment. So write each file atomically, and chunks before entry points.
const isChunk = ({ path }) => basename(path).includes('-');
const outputFiles = builds.flatMap((one) => one.outputFiles);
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
