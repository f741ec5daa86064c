// What agents and people do in the cases.
import type { Part } from '../../demo/script/reading.ts';
import { answered, done, responses, reviewed, rulings } from '../../demo/script/results.ts';
import type { Action, ScriptedTurn } from './case.ts';
import { testFile } from './repository.ts';

export const write = (path: string, text: string) =>
  `mkdir -p "$(dirname ${path})"\ncat > ${path} <<'END'\n${text.trimEnd()}\nEND`;
export const replace = (path: string, from: string, to: string) =>
  `sed 's|${from}|${to}|' ${path} > "$TMPDIR/edited"\ncp "$TMPDIR/edited" ${path}`;
export const commit = (message = 'Work on the basket') =>
  `git add -A\ngit commit -q --allow-empty -m "${message}" -m "$(git branch --show-current)"`;
export const lines = (...commands: string[]) => commands.join('\n');
/** Runs the commands, and commits what they changed. */
export const change = (...commands: string[]) => lines(...commands, commit());

export const FIX = write('src/total.js', 'module.exports = (prices) => prices.reduce((sum, price) => sum + price, 0);');
export const NEW_TEST = write(
  'test/empty.test.js',
  testFile("test('an empty basket costs 0', () => assert.equal(require('../src/total')([]), 0));"),
);
/** The right change, with a test that needs it. */
export const GOOD = lines(FIX, NEW_TEST);
/** Passes the tests, and is wrong in a way that only a reviewer sees. */
export const FLAWED = lines(
  write('src/total.js', 'module.exports = (prices) => prices.reduce((sum, price) => sum + Math.trunc(price), 0);'),
  NEW_TEST,
);
export const BREAK_TAX = write('src/tax.js', 'module.exports = (net) => net * 2;');

export const CENTS = { where: 'src/total.js:1', problem: 'It drops the cents of each price.' };
export const NEGATIVE = { where: 'src/total.js:1', problem: 'It accepts a negative price.' };
export const NAMING = { where: 'src/total.js:1', problem: 'The function has no name.', severity: 'minor' };

type Finding = Parameters<typeof reviewed>[1];
type Shell = ScriptedTurn['shell'];

export function author(shell: Shell, testing = 'I ran the tests, and all pass.'): ScriptedTurn {
  const description = { problem: 'An empty basket throws.', solution: 'The sum starts at 0.', testing };
  return { part: 'author', shell, result: () => done('An empty basket costs 0.', { description }) };
}

export const rework = (shell: Shell): ScriptedTurn => ({ ...author(shell), part: 'rework' });

/** A repair, or a turn in which the agent is sent back. Whatever it does, it says that it is done. */
export function repair(part: Part, shell?: Shell, report = 'That is dealt with.'): ScriptedTurn {
  return { part, shell, result: () => done(report) };
}

export function fixes(shell?: Shell): ScriptedTurn {
  return { part: 'fix', shell, result: (turn) => done('All fixed.', responses(turn, 'fixed', 'I fixed it.')) };
}

export function disputes(reason: string): ScriptedTurn {
  return { part: 'fix', result: (turn) => done('I changed nothing.', responses(turn, 'disputed', reason)) };
}

/** Approves anything, settles every finding and accepts every concern. */
export function approves(part: 'review' | 'recheck' = 'review', reason = 'It looks fine.'): ScriptedTurn {
  return { part, result: (turn) => reviewed('Looks good to me.', [], rulings(turn, true, reason)) };
}

/** Reports these findings. Every earlier one stands, and every concern is rejected. */
export function objects(part: 'review' | 'recheck', findings: Finding = [], more: object = {}): ScriptedTurn {
  return {
    part,
    objects: true,
    result: (turn) =>
      reviewed('Do not merge.', findings, {
        verdict: 'changes',
        ...rulings(turn, false, 'I ran it, and it is wrong.'),
        ...more,
      }),
  };
}

export const cannotVerify: ScriptedTurn = {
  part: 'review',
  objects: true,
  result: () => reviewed('I could not run anything, and cannot say that this is safe.', [], { verdict: 'unverified' }),
};

export function replies(action: string): ScriptedTurn {
  return { part: 'reply', result: () => answered({ answer: 'Understood.', action }) };
}

export const told = (turn: ScriptedTurn, ...isTold: string[]): ScriptedTurn => ({ ...turn, isTold });
export const times = (count: number, turn: ScriptedTurn) => Array<ScriptedTurn>(count).fill(turn);

export function comments(text: string): Action {
  return ({ stage, pull }) => stage.github.comment(pull, stage.teammate.github, text);
}

export const marksReady: Action = ({ stage, pull }) => stage.github.setDraft(pull, stage.teammate.github, false);

export function pushes(files: Record<string, string>, to: 'branch' | 'base' = 'branch'): Action {
  return ({ stage, pull }) =>
    stage.github.commit({ branch: pull[to], files, message: 'A change by hand', user: stage.teammate.github });
}

export function editsTicket(...descriptions: string[]): Action {
  return ({ stage, issue }) => {
    for (const description of descriptions) stage.linear.updateIssue(issue, { description }, stage.teammate.linear);
  };
}
