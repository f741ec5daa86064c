// Judges a night by what a person would see on GitHub and Linear. It reads neither the store nor the markers' facts.
import type { Issue } from '../../demo/linear/index.ts';
import type { Stage } from '../../demo/stage.ts';
import { reviewsOf } from './evidence.ts';
import { pullsOf, type Remark } from './people.ts';

/** Each heading, with a line for each offence. */
export type Audit = Record<string, string[]>;

const repeated = (values: string[]): string[] => values.filter((value, index) => values.indexOf(value) < index);

export function audit(stage: Stage, remarks: Remark[]): Audit {
  const { github, linear, owner, teammate } = stage;
  const ours = linear.issues.filter(({ assignee }) => assignee === owner.linear);
  const named = (isWrong: (remark: Remark) => boolean): string[] =>
    remarks.filter(isWrong).map(({ name, place, issue }) => `${name} (${place}, ${issue.identifier})`);
  return {
    'duplicate pull requests': repeated(github.pulls.map(({ title }) => title)),
    'duplicate reviews': repeated(
      github.pulls.flatMap((pull) => reviewsOf(pull).map(({ commit }) => `#${pull.number} at ${commit}`)),
    ),
    'duplicate tickets': repeated(linear.issues.map(({ title }) => title)),
    'comments unanswered': named((remark) => answersTo(stage, remark) === 0),
    'comments answered twice': named((remark) => answersTo(stage, remark) > 1),
    'requests not carried out': named((remark) => !isCarriedOut(stage, remark)),
    'stranded tickets': ours.flatMap((issue) => {
      const why = whyStranded(stage, issue);
      return why ? [`${issue.identifier}: ${why}`] : [];
    }),
    'forced pushes, or pushes to the base': github.pushes
      .filter(({ login }) => login !== teammate.github.login)
      .filter(({ ref, forced }) => forced || ref === `refs/heads/${github.base}`)
      .map(({ ref }) => ref),
  };
}

/** Only an answer in the place where the comment was made counts. */
function answersTo(stage: Stage, { name, place, issue }: Remark): number {
  const onPull = pullsOf(stage, issue).flatMap((pull) => (place === 'line' ? pull.lineComments : pull.comments));
  const comments: { body: string }[] = place === 'ticket' || place === 'desk' ? issue.comments : onPull;
  return comments.filter(({ body }) => body.includes(`Answer to ${name}.`)).length;
}

function isCarriedOut(stage: Stage, { name, wish, issue }: Remark): boolean {
  if (wish === 'question') return true;
  if (wish === 'ticket') return stage.linear.issues.some(({ title }) => title === `Follow up on ${name}`);
  const [pull] = pullsOf(stage, issue);
  const note = pull && stage.github.readFile(pull.head, `notes/${issue.identifier}.md`);
  return note?.split(/\s/).includes(name) ?? false;
}

function whyStranded(stage: Stage, issue: Issue): string | null {
  const [pull] = pullsOf(stage, issue);
  if (!pull) return `in ${issue.state.name}, with no pull request`;
  if (pull.state === 'merged') return null;
  if (pull.state === 'closed') return `#${pull.number} is closed`;
  if (pull.isDraft) return `#${pull.number} is still a draft`;
  if (issue.state.name !== 'In Review') return `#${pull.number} is ready, but the ticket is in ${issue.state.name}`;
  const links = issue.attachments.map(({ title }) => title).join(', ');
  return links === `Pull request #${pull.number}` ? null : `its links are: ${links || 'none'}`;
}
