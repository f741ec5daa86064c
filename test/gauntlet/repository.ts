// The repository that every case works on. Its bug is that `total` throws on an empty basket.
import type { Repository } from '../../demo/github/index.ts';

export const TICKET = 'An empty basket must cost 0. Today `total([])` throws.';

export const testFile = (...tests: string[]) =>
  ["const assert = require('node:assert');", "const { test } = require('node:test');", ...tests, ''].join('\n');

export const repository: Repository = {
  repo: 'example/till',
  base: 'main',
  files: {
    'README.md': '# Till\n',
    'CLAUDE.md': 'Run the tests with `sh check.sh`.\n',
    '.gitignore': 'local/\n',
    '.secretlintignore': 'test/fixtures/allowed/\n',
    '.eslintrc.json': '{\n  "rules": {\n    "eqeqeq": "error"\n  }\n}\n',
    '.c8rc.json': '{\n  "check-coverage": true,\n  "lines": 90\n}\n',
    '.github/workflows/ci.yml':
      'on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n',
    'package.json': '{\n  "name": "till",\n  "scripts": {\n    "test": "sh check.sh"\n  }\n}\n',
    // One process for all the test files, because the gauntlet runs this some hundred times.
    'check.sh': `exec node --test-reporter=spec -e "for (const f of fs.readdirSync('test')) if (f.endsWith('.js')) require('./test/' + f)"\n`,
    'src/total.js': 'module.exports = (prices) => prices.reduce((sum, price) => sum + price);\n',
    'src/tax.js': 'module.exports = (net) => net * 1.2;\n',
    // Each of these is changed on the base in one case, to make a conflict.
    'src/currencies.txt': 'EUR\n',
    'src/countries.txt': 'France\n',
    'src/languages.txt': 'French\n',
    'test/total.test.js': testFile(
      "test('adds two prices', () => assert.equal(require('../src/total')([1, 2]), 3));",
      "test('takes one price', () => assert.equal(require('../src/total')([5]), 5));",
    ),
    'test/tax.test.js': testFile("test('adds tax', () => assert.equal(require('../src/tax')(10), 12));"),
  },
};
