// The chores of a gate that serves several repositories.
import { pullName } from '../plan/actions.ts';
import { expireReading } from '../runners/readings.ts';
import { paragraphs, plain } from '../text/markdown.ts';
import type { ChoreOf } from './final-chores.ts';
import type { Services } from './services.ts';

const listed = (names: string[], between: string): string => names.map((name) => `\`${name}\``).join(between);

/** With a `comment`, it answers a reply that chose nothing. */
export async function askRepository(
  { trackers: { board } }: Services,
  chore: ChoreOf<'ask-repository'>,
): Promise<void> {
  const { key, why, choices, comment } = chore;
  const how = `Reply with just its name, or with several names to get a pull request in each: ${listed(choices, ', ')}`;
  if (comment) await board?.answer(comment, paragraphs('I could not tell which repository you mean.', how));
  else
    await board?.askRepository(key, paragraphs(`**Which repository is this for?** I ask because ${plain(why)}.`, how));
}

/** The choice is recorded first: once the comment has its answer, nothing would come back to it. */
export async function chooseRepository(
  { trackers: { board }, store }: Services,
  chore: ChoreOf<'choose-repository'>,
): Promise<void> {
  const { key, comment, names } = chore;
  try {
    await board?.recordRepository(key, names);
    await board?.answer(
      comment,
      `Noted: this belongs to ${listed(names, ' and ')}. A \`repo:\` label would change that.`,
    );
  } finally {
    expireReading(store, chore);
  }
}

export function linkCompanions({ github }: Services, { pr, label, pulls }: ChoreOf<'link-companions'>): Promise<void> {
  const links = pulls.map(({ repoName, number, url }) => `[${plain(pullName(number, repoName))}](${url})`).join(', ');
  const companions = `**This is one part of ${plain(label)}.** The rest is in ${links}. Each part was checked alone.`;
  return github.editSections(pr, () => ({ companions }));
}
