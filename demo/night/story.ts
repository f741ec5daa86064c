import type { Pull } from '../github/index.ts';
import type { Move } from '../model/index.ts';
import type { Part } from '../script/reading.ts';
import type { Stage } from '../stage.ts';

/** One ticket of the demo's night: what it asks, the model's lines, and what a person does about it. */
export interface Story {
  title: string;
  description: string;
  isTeammates?: boolean;
  /** The title of an earlier story. */
  blockedBy?: string;
  lines?: Partial<Record<Part, Move[]>>;
  /** A subagent's lines, by the task that it is given. */
  tasks?: Record<string, Move[]>;
  /** The lines that answer a comment, by its words. */
  replies?: Record<string, Move[]>;
  /** Played once, when the pull request is first ready. Says what was done. */
  whenReady?(stage: Stage, pull: Pull): string;
}

interface Account {
  problem: string;
  solution: string;
  testing: string;
  decisions?: string[];
}

/** A description, with the sample app's pull request template filled in from it. */
export function inTemplate(account: Account): Account & { template: string } {
  const { problem, solution, testing } = account;
  const boxes = '- [x] The tests pass\n- [x] No dependency was added';
  const template = `## What and why\n\n${problem} ${solution}\n\n## Testing\n\n${testing}\n\n## Before merging\n\n${boxes}`;
  return { ...account, template };
}

/** A test file of the sample app. */
export function testFile(name: string, module: string, title: string, assertion: string): string {
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from '../src/${module}.js';

test('${title}', () => {
  ${assertion}
});
`;
}
