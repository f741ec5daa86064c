// The scripted model's change to a repository that it knows nothing about.

import type { Move, Script, Turn } from '../model/index.ts';
import { bash, steps } from '../model/moves.ts';
import { ordinary } from '../script/ordinary.ts';
import { type Part, partOf, ticketOf } from '../script/reading.ts';
import { done, reviewed, rulings } from '../script/results.ts';
import type { OwnRepository } from './read.ts';

const SENTENCE = 'This line was added by the demo.';
const VISIBLE = { visible: true, views: [{ path: '/', caption: 'The home page' }] };
const EDITING: Part[] = ['author', 'rework', 'fix', 'page'];

/** With an app, the change is called visible, so that the app is started and a screenshot is taken. */
export function rehearsalScript(repositories: OwnRepository[]): Script {
  return (turn) => {
    const { LO_APP_COMMAND, LO_APP_COMPOSE } = repositoryOf(turn, repositories).own.settings;
    const visibility = (LO_APP_COMMAND ?? LO_APP_COMPOSE) ? VISIBLE : {};
    const part = partOf(turn);
    if (part === 'review' || part === 'recheck') {
      return steps(turn, [
        reviewed('The model is scripted, so it did not read the diff.', [], rulings(turn, true, 'It is scripted.')),
      ]);
    }
    if (part === 'ci' || part === 'check') return steps(turn, commentInGitignore(turn, visibility));
    return EDITING.includes(part) ? steps(turn, addTextFile(turn, visibility)) : ordinary(turn);
  };
}

/** Claude Code tells the model its working folder, and that of an added repository has its name. */
function repositoryOf({ system, text }: Turn, [first, ...added]: OwnRepository[]): OwnRepository {
  const isHere = ({ source }: OwnRepository): boolean =>
    `${system}${text}`.includes(`/repos/example/${source.name.toLowerCase()}/worktrees/`);
  return added.find(isHere) ?? (first as OwnRepository);
}

/** The prompt about a failed check does not repeat the ticket. */
function ticketInSession(turn: Turn): { label: string; title: string } {
  return ticketOf({ ...turn, prompt: turn.text });
}

/** Linters pass over plain text, and a new top-level folder could be taken for a package. */
function fileOf(turn: Turn): string {
  return `demo-${ticketInSession(turn)
    .label.replace(/[^\w-]/g, '')
    .toLowerCase()}.txt`;
}

function addTextFile(turn: Turn, visibility: object): Move[] {
  const file = fileOf(turn);
  return [
    bash(`echo '${SENTENCE}' >> ${file} && ${commitWith(file, `docs: add a line to ${file}`)}`),
    report(turn, `a line to \`${file}\``, visibility),
  ];
}

/** For a CI that rejects unknown files, such as a check of a manifest or of licence headers. */
function commentInGitignore(turn: Turn, visibility: object): Move[] {
  const remove = `git rm -q --ignore-unmatch ${fileOf(turn)}`;
  const endLastLine = '{ test -z "$(tail -c 1 .gitignore 2>/dev/null)" || echo >> .gitignore; }';
  const commit = commitWith('.gitignore', 'chore: add a comment to .gitignore');
  return [
    bash(`${remove} && ${endLastLine} && echo '# ${SENTENCE}' >> .gitignore && ${commit}`),
    report(turn, 'a comment to `.gitignore`, in place of a new file', visibility),
  ];
}

/** By force, because the repository may ignore the file. */
function commitWith(file: string, message: string): string {
  return `git add -A && git add --force ${file} && git commit -qm '${message}'`;
}

function report(turn: Turn, addition: string, visibility: object): Move {
  const description = {
    problem: ticketInSession(turn).title,
    solution: `The model is scripted, so it did not work on the ticket. It only added ${addition}.`,
    testing: 'The scripted model ran no test.',
  };
  return done(`Added ${addition}.`, { description, ...visibility });
}
