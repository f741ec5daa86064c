// Bundles the sources into dist/. Plain JavaScript, because Node 20 runs no TypeScript.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/**
 * Loading these from their many files, unused parts included, would take most of a process's start-up time and memory.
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
const programs = await build({
  ...common,
  entryPoints: { cli: 'lib/cli/main.ts', gate: 'lib/cli/detached-gate.ts', worker: 'lib/cli/worker.ts' },
  platform: 'node',
  target: 'node20',
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  banner: {
    js: "import { createRequire as __requireAt } from 'node:module'; const require = __requireAt(import.meta.url);",
  },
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

const builds = [programs, page];
mkdirSync(dist, { recursive: true });
// A running gate may start a worker at any moment, so each file is replaced atomically.
for (const { path, contents } of builds.flatMap(({ outputFiles }) => outputFiles)) {
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}
// cli.mjs builds again when one of these is newer than the list.
const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const sources = new Set([
  'package.json',
  'scripts/build.mjs',
  ...inputs.filter((path) => !path.includes('node_modules/')),
]);
writeFileSync(join(dist, '.sources'), [...sources].join('\n'));
