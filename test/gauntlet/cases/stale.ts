// The change was good, and then something that the evidence rests on changed.
import type { Case } from '../case.ts';
import { approves, author, change, comments, editsTicket, GOOD, pushes, told, write } from '../turns.ts';

const READY = { turns: [author(change(GOOD)), approves()], outcome: { state: 'ready' } } satisfies Partial<Case>;
const NEW_TEXT = 'An empty basket must cost 0, and the README must say so.';

export const STALE: Case[] = [
  {
    name: 'the ticket is edited twice during the work',
    turns: [
      { ...author(change(GOOD)), meanwhile: editsTicket('An empty basket must be free.', NEW_TEXT) },
      told(author(change(write('README.md', 'An empty basket costs 0.'))), 'was edited', NEW_TEXT),
      told(approves(), NEW_TEXT),
    ],
    outcome: { state: 'mended, and ready', files: { 'README.md': 'costs 0' } },
  },
  {
    name: 'the ticket is edited twice after it is ready',
    ...READY,
    later: [
      { person: editsTicket('An empty basket must be free.'), turns: [], outcome: { state: 'held back' } },
      {
        person: editsTicket(NEW_TEXT),
        turns: [],
        outcome: {
          state: 'held back',
          shows: ['The ticket was edited'],
          comments: ['Should I rework it'],
          reports: ['the ticket was edited'],
        },
      },
    ],
  },
  {
    name: 'a person pushes to a ready pull request',
    ...READY,
    later: [
      {
        person: pushes({ 'src/tax.js': 'module.exports = (net) => net * 2;\n' }),
        turns: [],
        outcome: {
          state: 'ready, and shown',
          shows: [/saw on (\w{7}).*nobody has reviewed \1.*not run on \1.*no screenshot covers \1/s],
          hides: ['[x] **review**', '[x] **checks**', '[x] **tests without the change**'],
          reports: ['nobody has reviewed'],
        },
      },
    ],
  },
  {
    name: 'a request on a ready pull request has no answer yet',
    ...READY,
    later: [
      {
        isAfterStop: true,
        person: comments('Wait, this must round to cents first.'),
        turns: [],
        outcome: { state: 'held back', reports: ['1 comment not answered yet'] },
      },
    ],
  },
];
