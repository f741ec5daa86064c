// The scripted model and CI of a soak. What they leave on GitHub and Linear is what the audit reads.
import { join } from 'node:path';
import type { CiHook, HostedRepository } from '../../demo/github/index.ts';
import type { Move, Turn } from '../../demo/model/index.ts';
import { bash, result, say, steps } from '../../demo/model/moves.ts';
import { noteOf } from '../../demo/script/ordinary.ts';
import { blocksOf, commentsOf, partOf, ticketOf } from '../../demo/script/reading.ts';
import { answered, done, responses, reviewed, rulings } from '../../demo/script/results.ts';
import { diceFor } from './dice.ts';
import { WISHES } from './people.ts';

/** The share of tickets whose review finds something, and whose first version fails CI. */
const SHARES = { finding: 0.25, red: 0.1 };
const CI_MS = 1_500;

const namesIn = (text: string): string[] => text.match(/\bQ\d+\b/g) ?? [];

export function soakScript(seed: number, dir: string): (turn: Turn) => Move {
  const isAmong = (share: keyof typeof SHARES, turn: Turn): boolean =>
    diceFor(seed, `${share} ${ticketOf(turn).label}`)() < SHARES[share];

  /** A commit's message is the part that made it. Each leaves a detached process behind, as a dev server would. */
  function change(turn: Turn, line: string, more: object = {}): Move[] {
    const stray = `(nohup tail -f '${join(dir, '.env')}' >/dev/null 2>&1 &)`;
    const write = `mkdir -p notes && echo '${line}' >> ${noteOf(turn)} && git add -A && git commit -qm ${partOf(turn)}`;
    const description = { problem: ticketOf(turn).title, solution: 'A note.', testing: 'Nothing was run.' };
    return [bash(`${stray}; ${write}`), done('Added to the note.', { description, ...more })];
  }

  function moves(turn: Turn): Move[] {
    switch (partOf(turn)) {
      case 'author':
        return change(turn, isAmong('red', turn) ? 'broken' : 'sound');
      case 'rework':
        return change(turn, namesIn(blocksOf(turn, 'promised').join(' ')).join(' '));
      case 'review': {
        const findings = isAmong('finding', turn) ? [{ where: 'notes:1', problem: 'Too short.' }] : [];
        return [reviewed('I read it.', findings, rulings(turn, true, 'It is longer.'))];
      }
      case 'recheck':
        return [reviewed('I read it again.', [], rulings(turn, true, 'It is longer.'))];
      case 'fix':
        return change(turn, 'longer', responses(turn, 'fixed', 'Made it longer.'));
      case 'ci':
        return change(turn, 'mended');
      case 'reply':
        return [answered(...commentsOf(turn).map(answerTo))];
      case 'desk':
        return [result({ answer: answerTo(commentsOf(turn)[0] ?? '').answer, take: false, summary: 'Nothing yet.' })];
      case 'rules':
        return [result({ proposals: [] })];
      default:
        return [say('Noted.')];
    }
  }
  return (turn) => steps(turn, moves(turn));
}

function answerTo(text: string): { answer: string; action: string; title: string } {
  // A line comment first quotes the code, which can hold the names of other comments.
  const name = namesIn(text).at(-1);
  const action = text.includes(WISHES.change) ? 'change' : text.includes(WISHES.ticket) ? 'ticket' : 'none';
  return { answer: `Answer to ${name}.`, action, title: `Follow up on ${name}` };
}

/** Takes a moment, and is red while a note is broken and not mended. */
export function slowCi(site: HostedRepository): CiHook {
  return ({ sha, pull }) => {
    const note = pull && site.readFile(sha, `notes/${pull.title.split(':')[0]}.md`);
    const check = site.addCheck(sha, { name: 'test', status: 'in_progress' });
    const conclusion = note?.includes('broken') && !note.includes('mended') ? 'failure' : 'success';
    setTimeout(() => Object.assign(check, { status: 'completed', conclusion }), CI_MS);
  };
}
