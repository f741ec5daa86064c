// Bundles the sources into dist/. Plain JavaScript, because Node 20 runs no TypeScript.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';

/** A process that started from an earlier build may still load one of its chunks. */
const OLD_CHUNKS_KEPT_MS = 14 * 86_400_000;

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const modules = join(root, 'node_modules');
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

if (process.env.npm_config_global && !existsSync(modules)) {
  console.error('npm cannot build a package while it installs it globally. Pack it first:');
  console.error('  npm pack git+URL && npm install --global ./linear-orchestrator-*.tgz');
  process.exit(1);
}
const { build } = await import('esbuild');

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
  // `dependencies` holds only the packages that are loaded from their own folders. All others are bundled, and so are
  // `devDependencies`. Import zod as `* as z` to leave out its locales.
  external: Object.keys(dependencies),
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
// A browser would show a blank page.
const nodeImport = page.outputFiles.map(({ text }) => /from"(node:[\w/]+)"/.exec(text)?.[1]).find(Boolean);
if (nodeImport) throw new Error(`The page uses code that needs ${nodeImport}`);

// A machine bundles this with Temporal's own tools, when it first joins.
const workflows = await build({
  ...common,
  entryPoints: { workflows: 'lib/runners/temporal/workflows.ts' },
  packages: 'external',
});

// The demo's stand-ins need one file from each of two large packages. demo/schema-source.ts reads these copies.
const linearTypes = readdirSync(join(modules, '@linear/sdk/dist')).find((name) => /^index-.+\.d\.mts$/.test(name));
if (!linearTypes) throw new Error("@linear/sdk holds no index-*.d.mts to derive Linear's schema from");
const schemaSources = Object.entries({
  github: '@octokit/graphql-schema/schema.json',
  linear: `@linear/sdk/dist/${linearTypes}`,
}).map(([service, file]) => {
  return { path: join(dist, `${service}-schema.gz`), contents: gzipSync(readFileSync(join(modules, file))) };
});

const builds = [programs, page, workflows];
mkdirSync(dist, { recursive: true });
// A running gate may start a worker at any moment. So write each file atomically, and chunks before entry points.
const isChunk = ({ path }) => basename(path).includes('-');
const outputFiles = [...builds.flatMap((one) => one.outputFiles), ...schemaSources];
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
