import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These move the clock or replace a module. Libraries keep both: Octokit would wait for a time that is hours away. */
const ISOLATED = ['test/github/app.test.ts', 'test/linear/agent.test.ts', 'test/store/no-birth-time.test.ts'];

/** With these, `npm test` would take over fifteen minutes on two slow cores. `npm run test:long` runs them, and so does CI. */
const LONG = [
  'test/e2e/{adding-repositories,learning,planning,rehearsal,repository-rules,running-the-app,task-chat}.test.ts',
  'test/e2e/faults/*.test.ts',
  'test/e2e/steering/{agent-tools,desk,manners,pull-comments}.test.ts',
  'test/e2e/machines/{faults,joining}.test.ts',
  'test/workspace/{force-push,stacks,uncommitted,warm}.test.ts',
  'test/web/page-health.test.ts',
];

/** The end-to-end files take longest. One that started last would leave the other cores idle. */
class EndToEndFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (moduleId.includes('/test/e2e/') ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Only a failing test should reach this. On two busy cores, the demo's night takes four minutes.
    testTimeout: 600_000,
    hookTimeout: 120_000,
    // Most tests wait for other processes, so it takes more workers than cores to keep those busy.
    maxWorkers: Math.min(availableParallelism() + 2, 8),
    projects: [
      // Files share processes. Otherwise each would build both GraphQL schemas again.
      {
        extends: true,
        test: { name: 'shared', include: ['test/**/*.test.ts'], exclude: [...ISOLATED, ...LONG], isolate: false },
      },
      { extends: true, test: { name: 'isolated', include: ISOLATED } },
      { extends: true, test: { name: 'long', include: LONG, isolate: false } },
    ],
    sequence: { sequencer: EndToEndFirst },
  },
});
