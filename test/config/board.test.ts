import { expect, test } from 'vitest';
import { UsageError } from '../../lib/domain/errors.ts';
import { columnKindOf, resolveBoard } from '../../lib/trackers/linear/board.ts';
import { load } from './load.ts';

const person = (name: string, displayName: string) => ({
  id: displayName,
  name,
  displayName,
  email: `${displayName}@example.com`,
});
const columnsOf = (id: string, types: Record<string, string>) =>
  Object.entries(types).map(([name, type], position) => ({ id: `${id}/${name}`, name, type, position, team: { id } }));

const DIRECTORY = {
  me: person('Ada Lovelace', 'ada'),
  people: [person('Ada Lovelace', 'ada'), person('Sam Lee', 'sam'), person('Sam Lee', 'samuel')],
  teams: [
    { id: 'eng', key: 'ENG', name: 'Engineering' },
    { id: 'des', key: 'DES', name: 'Design' },
  ],
  columns: [
    ...columnsOf('eng', { Todo: 'unstarted', 'In Progress': 'started', 'In Review': 'started' }),
    ...columnsOf('des', { 'Up next': 'unstarted', Doing: 'started', Shipped: 'completed' }),
  ],
};

const boardOf = (lines: string) =>
  resolveBoard(load(`LINEAR_API_KEY=key\nLO_TEAM=ENG\nLO_TIER1=me\n${lines}`).settings, DIRECTORY);

test.each(['LO_TEAM=engineering', 'LO_TEAM=eng', 'LO_TEAM=\nLO_PREFIX=ENG-'])('%j names the team', (lines) => {
  expect(boardOf(lines)).toMatchObject({
    readyId: 'eng/Todo',
    moves: { eng: { working: 'eng/In Progress', review: 'eng/In Review' } },
  });
});

test('people go by display name, full name, email or "me"', () => {
  expect(boardOf('LO_TIER1=me, SAM\nLO_TIER2=samuel@example.com, Ada\u00a0Lovelace').tiers).toEqual([
    ['ada', 'sam'],
    ['samuel', 'ada'],
  ]);
});

test('renamed columns work once they are named, and a board needs no review column', () => {
  const board = boardOf('LO_TEAM=Design\nLO_READY_STATUS=up next\nLO_WORKING_STATUS=Doing');
  const places = DIRECTORY.columns.slice(3).map((column) => columnKindOf(board, column));
  expect([places, board.moves.des?.review]).toEqual([['ready', 'working', 'done'], undefined]);
});

test.each([
  ['LO_TEAM=Enginering', 'LO_TEAM is "Enginering", but the choices are: Engineering (ENG), Design (DES)'],
  ['LO_TEAM=', 'LO_TEAM is not set. The choices are: Engineering (ENG), Design (DES)'],
  ['LO_PREFIX=DES', 'LO_TEAM is Engineering (ENG), but LO_PREFIX is Design (DES)'],
  ['LO_TEAM=DES', 'LO_READY_STATUS is "Todo", but the choices are: Up next, Doing, Shipped'],
  ['LO_REVIEW_STATUS=QA', 'LO_REVIEW_STATUS is "QA", but the choices are: Todo, In Progress, In Review'],
  ['LO_WORKING_STATUS=Todo', 'LO_READY_STATUS and LO_WORKING_STATUS are both "Todo"'],
  ['LO_TIER1=adda', 'LO_TIER1 is "adda", but the choices are: Ada Lovelace (ada, ada@example.com), Sam Lee'],
  ['LO_TIER2=Sam Lee', 'fits more than one: Sam Lee (sam, sam@example.com), Sam Lee (samuel, samuel@example.com)'],
  ['LO_TIER1=', 'The choices are: me, ada, sam, samuel'],
])('%s stops with: %s', (lines, message) => {
  expect(() => boardOf(lines)).toThrow(UsageError);
  expect(() => boardOf(lines)).toThrow(message);
});
