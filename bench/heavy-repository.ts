// A repository whose dependencies are as large as a front end's, and install from tarballs on this disk.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../demo/github/index.ts';

// 30,000 files of 10.5 kB.
const PACKAGES = 600;
const FILES_PER_PACKAGE = 50;
const LINES_PER_FILE = 150;

const TEST = `import assert from 'node:assert';
import { test } from 'node:test';
import part from 'part-0';

test('a dependency loads', () => assert.equal(typeof part.step000, 'function'));
`;

/** Code that compresses to about a quarter, as real code does. */
function source(file: number): string {
  const line = (index: number): string => {
    const word = createHash('sha1').update(`${file} ${index}`).digest('hex').slice(0, 24);
    return `exports.step${String(index).padStart(3, '0')} = (text) => text.concat('${word}');\n`;
  };
  return Array.from({ length: LINES_PER_FILE }, (_, index) => line(index)).join('');
}

/** Writes the tarballs to `dir`. npm's cache is there too, so that only the very first install has to fill it. */
export function heavyRepository(dir: string): Repository & { files: Record<string, string> } {
  const content = join(dir, 'package');
  mkdirSync(join(content, 'lib'), { recursive: true });
  for (let file = 0; file < FILES_PER_PACKAGE; file++) writeFileSync(join(content, 'lib', `${file}.js`), source(file));

  const dependencies: Record<string, string> = {};
  const packages: Record<string, object> = { '': { name: 'heavy', dependencies } };
  for (let index = 0; index < PACKAGES; index++) {
    const [name, version] = [`part-${index}`, '1.0.0'];
    const tarball = join(dir, `${name}.tgz`);
    writeFileSync(join(content, 'package.json'), JSON.stringify({ name, version, main: 'lib/0.js' }));
    execFileSync('tar', ['czf', tarball, 'package'], { cwd: dir });
    const integrity = `sha512-${createHash('sha512').update(readFileSync(tarball)).digest('base64')}`;
    dependencies[name] = `file:${tarball}`;
    packages[`node_modules/${name}`] = { version, resolved: `file:${tarball}`, integrity };
  }
  const files = {
    'package.json': JSON.stringify({ name: 'heavy', type: 'module', scripts: { test: 'node --test' }, dependencies }),
    'package-lock.json': JSON.stringify({ name: 'heavy', lockfileVersion: 3, requires: true, packages }),
    '.npmrc': `offline=true\naudit=false\nfund=false\nupdate-notifier=false\ncache=${join(dir, 'cache')}\n`,
    '.gitignore': 'node_modules\n',
    'CLAUDE.md': 'Run the tests with `npm test`.\n',
    'test/load.test.js': TEST,
  };
  return { repo: 'example/heavy', base: 'main', files };
}
