import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { type Answer, bash, onExtraUsage, withTokens } from '../../demo/model/moves.ts';
import { type Spend, SpendMeter } from '../../lib/bridge/spend.ts';
import { done, finished, fixture, subscription, until } from './fixture.ts';

const model = 'claude-opus-4-5';
const fiftyCents = (answer: Answer) => withTokens(answer, { input: 0, output: 20_000 });

// The CLI forgets the cost of a turn that gets SIGKILL, and keeps that of one that gets SIGTERM.
test.each(['KILL', 'TERM'])('a turn that gets SIG%s is counted, and not again when it is resumed', async (signal) => {
  const { run, play, cwd, id } = await fixture([fiftyCents(done)]);
  const after = ({ sessionCostUsd }: Spend) => ({ model, session: { id, resume: true, costUsd: sessionCostUsd } });
  const first = await run({ model });

  play(fiftyCents(bash(`${until('counted')}; kill -${signal} $CLAUDE_PID`)));
  const killed = await run({ ...after(first), onSpend: () => writeFileSync(join(cwd, 'counted'), '') });
  expect(killed).toMatchObject({ status: { kind: 'interrupted' }, costUsd: 0.5 });

  play(fiftyCents(done));
  expect(await run(after(killed))).toMatchObject({ status: finished, costUsd: 0.5 });
});

test.each([
  ['the same total, rounded', 0.806, '$0.81', 0.194],
  ['a total that the CLI has forgotten', 0.806, '$0.0000', 1],
  ['what it spent after its worker died', 0.5, '$0.81', 0.5],
  ['no figure', 0.806, 'not known', 0.194],
])('a turn that starts with %s and ends at a total of $1', (_, counted, told, costUsd) => {
  const meter = new SpendMeter(counted);
  meter.handle({ type: 'control_response', response: { response: { text: `Estimated cost: ${told}\n($9.99)` } } });
  meter.handle({ type: 'result', is_error: false, errors: [], permission_denials: [], total_cost_usd: 1 });
  expect(meter.read().costUsd).toBeCloseTo(costUsd, 6);
});

test.each([
  ['in the middle of its work ends the turn', bash('sleep 60'), { kind: 'over-budget' }],
  ['for its result keeps that result', done, finished],
])('extra usage that is not allowed %s', async (_, answer, status) => {
  const resetsAt = Math.floor(Date.now() / 1000 + 3600) * 1000;
  const { run } = await fixture([onExtraUsage(answer, { resetsAt })], subscription);
  const noticed = vi.fn();
  const outcome = await run({ onExtraUsage: noticed, mayKeepSpending: () => noticed.mock.calls.length === 0 });
  expect(outcome.status).toEqual(status);
  expect(noticed).toHaveBeenCalledWith(resetsAt);
});
