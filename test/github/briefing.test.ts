import { expect, test } from 'vitest';
import { briefing, threadBlock } from '../../lib/jobs/shared/briefing.ts';
import { earlierAttemptBlocks } from '../../lib/jobs/shared/ticket-links.ts';
import { scratch } from '../support/scratch.ts';
import { fixture, ORIGIN } from './fixture.ts';

test("the orchestrator's notes are not shown to the author as its own words", async () => {
  const { github } = await fixture();
  await github.postMarker(1, { kind: 'resolved', comments: ['line-1'], job: 'a' }, 'Fixed.');
  await github.postMarker(1, { kind: 'closed', job: 'b' }, 'Closing.');
  const config = { settings: { LO_COPY_FILES: [] } };
  const context = { github, config, tempDir: scratch(), prover: { checkCommand: () => null } } as any;
  const told = await briefing(context, { ...(await github.read(1)), lower: [], worktree: { dir: scratch() } } as any);
  expect(told.match(/^.*(?=, \d{4}-)/gm)).toEqual(['the orchestrator', 'the orchestrator']);

  const note = { id: 'n', author: 'you', body: '🌙 **Ready for review:** a link', createdAt: 0, isOurs: true };
  expect(threadBlock([note])).toContain('\nthe orchestrator, ');
  expect(threadBlock([{ ...note, author: 'Sam', isOurs: false }])).toContain('\nSam, ');
});

test('a draft that was closed with no code and no comment is no earlier attempt', async () => {
  const { site, github, mate, pull, read } = await fixture();
  site.closePull(pull, mate);
  const pulls = [await read()];
  const context = { github, lastGitHubReading: () => ({ pulls }) } as any;
  const told = () => earlierAttemptBlocks(context, ORIGIN.key, { attachments: [], related: [] }, 2);
  expect(await told()).toBe('');
  site.comment(pull, mate, 'Use the new API.');
  expect(await told()).toContain('Use the new API.');
  pull.comments.length = 0;
  await github.postMarker(1, { kind: 'work', head: pull.head }, 'Pushed.');
  expect(await told()).toContain('Nobody who may steer commented on it');
});
