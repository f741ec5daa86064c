import { text as readAll } from 'node:stream/consumers';
import type { GateConfig } from '../config/config.ts';
import { UsageError } from '../domain/errors.ts';
import { followUp, listTasks, repositoryOfTask, startTask, type Task } from '../loop/tasks.ts';
import { lines } from '../machine/terminal.ts';
import { labelOf } from '../plan/actions.ts';
import { liveHolder } from '../store/locks.ts';
import { Store } from '../store/store.ts';
import { oneLine } from '../text/format.ts';
import { readable } from '../text/markdown.ts';
import { type Common, configure, report } from './command.ts';

type Options = Common & { to?: string; repo?: string };

export async function task(options: Options, ...words: string[]): Promise<void> {
  const config = configure(options);
  const { stateDir } = config;
  if (words.length === 0) return show(options, config, Store.peek(stateDir));
  const text = words.join(' ') === '-' ? await readAll(process.stdin) : words.join(' ');
  const store = Store.open(stateDir);
  const key =
    options.to === undefined
      ? startTask(store.of(repositoryOfTask(config, text, options.repo)), text)
      : followUp(store, options.to, text);
  const message = lines(
    options.to === undefined
      ? `${key} is queued. \`why ${key}\` shows its status, and \`task --to ${key} "…"\` sends it a follow-up.`
      : `Sent. \`task --to ${key}\` shows the answer when it comes.`,
    !liveHolder(store, 'gate') && 'The gate is not running. Start it with `start`.',
  );
  report(options, { key, message }, message);
}

function show(options: Options, config: GateConfig, store: Store): void {
  const tasks = listTasks(config, store);
  const wanted = options.to?.trim().toUpperCase();
  const one = wanted === undefined ? undefined : listTasks(config, store, wanted)[0];
  const list =
    tasks.map(({ key, title, repoName }) => `${labelOf({ label: key, repoName })}  ${title}`).join('\n') ||
    'There is no task yet.';
  if (wanted !== undefined && !one)
    throw new UsageError(`"${oneLine(wanted)}" is not among the latest tasks:\n${list}`);
  report(options, one ?? tasks, one?.messages.map(showMessage).join('\n\n') ?? list);
}

function showMessage({ from, author, text }: Task['messages'][number]): string {
  const [name, words] = from === 'operator' && !author ? ['You', text] : [author ?? 'Orchestrator', readable(text)];
  return `${name}:\n${words.replace(/^/gm, '  ')}`;
}
