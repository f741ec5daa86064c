import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../lib/domain/errors.ts';
import { createPlan } from '../../lib/roadmap/create-plan.ts';
import { parsePlan } from '../../lib/roadmap/mcp/plan-file.ts';
import { describeOutcome } from '../../lib/roadmap/plan-outcome.ts';
import { planOf, startBench } from './fixture.ts';

const withTask = (task) => JSON.stringify({ project: 'P', phases: [{ name: 'One', tasks: [task] }] });

describe('a plan file', () => {
  test('means the same however its accents are encoded and its priorities are capitalised', () => {
    const { phases } = parsePlan(withTask({ title: 'Thème'.normalize('NFD'), priority: 'High' }));
    expect(phases[0]?.tasks).toEqual([{ title: 'Thème', priority: 'high' }]);
  });

  test.each([
    ['is empty', ' \n'],
    ['Save it as UTF-8', Buffer.from('\ufeff{}', 'utf16le').toString()],
    ['line 3, column 1, at: ]}', '{"phases": [\n  {"name": "One"},\n]}'],
    ['line 2, column 3, at: // later', '{"project": "P",\n  // later\n}'],
    ['line 1, column 1, at: # Plan', '# Plan\n1. Do it'],
    ['it ends too early', '{"project": "P'],
    ['the top level is []: must be of the type object', '[]'],
    ['- project is missing\n- phases is missing', '{}'],
    ['phases[0].tasks[0].title is "": must not be empty', withTask({ title: '' })],
    ['phases[0].tasks[0].priority is "P1": must be one of: none, urgent', withTask({ title: 'A', priority: 'P1' })],
    [
      'phases[0].tasks[0] has the unknown field "after". The fields are: key, title',
      withTask({ title: 'A', after: [] }),
    ],
    ['phases[0].name is "🚀 Go": must be one line without emoji', withTask({ title: 'A' }).replace('One', '🚀 Go')],
  ])('is refused with "%s"', (message, text) => {
    expect(() => parsePlan(text)).toThrow(UsageError);
    expect(() => parsePlan(text)).toThrow(message);
  });

  test("the manual's example becomes the board that the manual describes", async () => {
    const { planner, blockersOf } = await startBench();
    const manual = readFileSync(new URL('../../docs/mcp.md', import.meta.url), 'utf8');
    const plan = parsePlan(/```json\n(.*?)```/s.exec(manual)![1]);
    expect((await createPlan(planner, plan, { dryRun: false, queue: false })).status).toBe('complete');
    expect(blockersOf('Add the theme switch')).toHaveLength(2);
    expect(blockersOf('Draw the dark palette')).toEqual(['Move colours into variables']);
  });
});

test('the terminal is told what would be, what failed, and what is done', async () => {
  const { planner, linear } = await startBench();
  const plan = planOf(1, 1, 1);
  plan.phases[0].tasks[0].title = 'Plain \u001b[31mtext';
  const report = async (dryRun) => describeOutcome(await createPlan(planner, plan, { dryRun, queue: true }));
  expect(await report(true)).toContain('Dry run, nothing written: 3 tickets would be created and queued.');

  linear.fault = ({ name }) => (name === 'PlanningLink' ? 'outage' : undefined);
  expect((await report(false)).split('\n').slice(2)).toEqual([
    'phase:1 — Step 1',
    '  ENG-1  Plain text',
    '',
    'phase:2 — Step 2',
    '  ENG-2  2.1 (unfinished)',
    '  why: Linear: HTTP 502',
    '',
    'phase:3 — Step 3',
    '  not created  3.1',
    '  why: not started, as phase 2 failed',
    '',
    'Partial: 2 tasks unfinished. Send the same plan again to finish it; nothing will be duplicated.',
  ]);

  linear.fault = () => undefined;
  expect(await report(false)).toContain('Complete: 1 ticket created and queued, 2 already there.');
});
