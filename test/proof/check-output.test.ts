import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../lib/config/package-root.ts';
import { run } from '../../lib/machine/run.ts';
import { failureLines, shortened } from '../../lib/proof/check-output.ts';
import { scratch } from '../support/scratch.ts';
import { write } from '../workspace/fixture.ts';

const TESTS = `import assert from 'node:assert';
test('adds the tax', () => assert.strictEqual(41, 42));
for (let n = 0; n < 300; n++) test('still works, and throws no TypeError: ' + n, () => {});`;

test.each([
  ['node:test', ['--test', '--test-reporter=tap']],
  ['node:test', ['--test', '--test-reporter=spec']],
  ['vitest', [join(packageRoot, 'node_modules/vitest/vitest.mjs'), 'run', '--globals']],
])('the lines say which test of %s fails, and how (%#)', async (runner, args) => {
  const cwd = scratch();
  write(cwd, { 'a.test.mjs': `${runner === 'vitest' ? '' : "import test from 'node:test';"}\n${TESTS}` });
  const { stdout, stderr } = await run([process.execPath, ...args], { cwd, env: { PATH: process.env.PATH, CI: '1' } });
  const lines = failureLines(shortened(stdout + stderr));
  expect(lines).toMatch(/adds the tax.*41 !== 42/s);
  expect(lines).not.toContain('still works');
  expect(lines.split('\n').length).toBeLessThanOrEqual(20);
});

test.each([
  ['--- FAIL: TestTax (0.00s)', '    tax_test.go:9: got 41, want 42'],
  ["thread 'tax' panicked at src/lib.rs:9:5:", '  left: 41'],
  ['E       assert 41 == 42', 'test_tax.py:4: AssertionError'],
  ['  1) Tax is added', '     expected: 42'],
])('a failure that starts with "%s" is found before a long ending', (...failure) => {
  const output = ['compiling', ...failure, ...Array(2_000).fill('ok  example.com/shop/other')].join('\n');
  expect(failureLines(shortened(output))).toBe(failure.join('\n'));
  expect(shortened(output).length).toBeLessThan(7_000);
});

test('output that is not recognised gives its last lines', () => {
  const lines = Array.from({ length: 50 }, (_, index) => `line ${index}`);
  expect(failureLines(lines.join('\n'))).toBe(lines.slice(-20).join('\n'));
});
