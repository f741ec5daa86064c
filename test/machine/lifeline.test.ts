import { expect, test } from 'vitest';
import { isAlive } from '../../lib/machine/identity.ts';
import { bundled } from './bundled.ts';
import { adopt, startScript } from './children.ts';

test('a child ends when the process that started it gets SIGKILL', async () => {
  const { child, line } = await startScript(`
    const { pid } = require('node:child_process').spawn('sleep', ['600']);
    ${bundled('lib/machine/lifeline.ts')}.endWithThisProcess({ pid, done: new Promise(() => {}) }, {});
    console.log(String(pid));`);
  const sleeper = adopt(line);
  expect(isAlive(sleeper)).toBe(true);
  child.kill('SIGKILL');
  await expect.poll(() => isAlive(sleeper), { timeout: 30_000 }).toBe(false);
});
