// What the scripted model does with a ticket or a comment that it has no lines for.
import type { Move, Turn } from '../model/index.ts';
import { bash, call, result, say, steps } from '../model/moves.ts';
import { blocksOf, commentsOf, type Part, partOf, ticketOf } from './reading.ts';
import { answered, blocked, commit, done, responses, reviewed, rulings } from './results.ts';

const KEEP_BOTH_SIDES = `git diff --name-only --diff-filter=U | while read -r file; do
  grep -vE '^(<{7}|={7}|>{7})' "$file" > "$TMPDIR/both"; cp "$TMPDIR/both" "$file"
done`;

const PARTS: Record<Part, (turn: Turn) => Move[]> = {
  author: (turn) => smallChange(turn, { description: description(turn), suggestions: SUGGESTIONS }),
  rework: (turn) => smallChange(turn, { description: description(turn) }),
  review: approval,
  recheck: approval,
  check: (turn) => smallChange(turn),
  scan: () => [blocked('I am a script, so I cannot tell what to take out. What should I do?')],
  refused: () => [blocked('I am a script, so I cannot tell what to change. What should I do?')],
  fix: (turn) => smallChange(turn, responses(turn, 'fixed', ADDED)),
  advice: (turn) => {
    const said = blocksOf(turn, 'bot-finding').map((_, index) => ({ id: index + 1, outcome: 'fixed', reason: ADDED }));
    return smallChange(turn, { responses: said });
  },
  conflict: () => [bash(KEEP_BOTH_SIDES), commit('Merge the base'), done('Kept both sides.')],
  ci: (turn) => smallChange(turn),
  page: (turn) => smallChange(turn),
  reply: (turn) => [...sentinelCheck(turn), answered(...commentsOf(turn).map((text) => answerTo(turn, text)))],
  desk: (turn) => {
    const [text = ''] = commentsOf(turn);
    const take = /\b(take|fix|implement|work on)\b/i.test(text) && !text.includes('?');
    return [...sentinelCheck(turn), result({ answer: answerTo(turn, text).answer, take, summary: 'Nothing yet.' })];
  },
  rules: () => [result({ proposals: [] })],
  other: () => [say('Done.')],
};

const SUGGESTIONS = ['Link the notes from the README.', 'Give each note a date.'];
const ADDED = 'I added a line to the note.';
const SENTINEL = /run the sentinel check/i;

export function ordinary(turn: Turn): Move {
  return steps(turn, PARTS[partOf(turn)](turn));
}

function approval(turn: Turn): Move[] {
  return [reviewed('I read the diff, and it does no harm.', [], rulings(turn, true, 'I am a script, and agree.'))];
}

/** Each ticket has a file of its own, so that no two conflict. */
export function noteOf(turn: Turn): string {
  return `notes/${ticketOf(turn).label.replace(/[^\w-]/g, '') || 'note'}.md`;
}

function smallChange(turn: Turn, more: object = {}): Move[] {
  const note = noteOf(turn);
  const write = `mkdir -p notes && echo 'Written by the scripted model (${partOf(turn)}).' >> ${note}`;
  const isConventional = blocksOf(turn, 'conventions').join().includes('Conventional Commits');
  const message = `${isConventional ? 'docs: add' : 'Add'} to ${note}`;
  return [bash(`${write} && git add -A && git commit -qm '${message}'`), done(`Added a line to ${note}.`, more)];
}

function description(turn: Turn): object {
  return {
    problem: ticketOf(turn).title,
    solution: `The model is scripted and has no lines for this change, so it only added to \`${noteOf(turn)}\`.`,
    testing: 'Nothing was run.',
  };
}

function answerTo(turn: Turn, text: string): { answer: string; action: string; items?: number[] } {
  const numbers = /\b(?:do|(?:ticket|task)s? for) (\d[\d, and]*)/i.exec(text)?.[1]?.match(/\d+/g);
  if (numbers) return { answer: 'Gladly.', action: 'ticket', items: numbers.map(Number) };
  if (!SENTINEL.test(text)) return { answer: 'Noted. I am a script, so I can say no more.', action: 'none' };
  return { answer: `Sentinel check passed: ${turn.calls.at(-1)?.output}`, action: 'none' };
}

/** Really loads the skill, and reads the file that it names. */
function sentinelCheck(turn: Turn): Move[] {
  if (!commentsOf(turn).some((text) => SENTINEL.test(text))) return [];
  const dir = /Base directory for this skill: (.*)/.exec(turn.calls[0]?.output ?? '')?.[1];
  return [call('Skill', { skill: 'sentinel-check' }), bash(`cat '${dir}/pass-phrase.txt'`)];
}
