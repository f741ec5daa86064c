// Judges a night by what a person would see on GitHub and Linear. It reads neither the store nor the markers' facts.
import { pullUrl } from '../../demo/github/identifiers.ts';
import type { Pull } from '../../demo/github/index.ts';
import type { Issue } from '../../demo/linear/index.ts';
import type { Stage } from '../../demo/stage.ts';
import { reviewsOf } from './evidence.ts';
import { allPulls, nameOf, pullsOf, type Remark, referenceTo } from './people.ts';
import type { Homes } from './routes.ts';

/** Each heading, with a line for each offence. */
export type Audit = Record<string, string[]>;

const repeated = (values: string[]): string[] => values.filter((value, index) => values.indexOf(value) < index);

export function audit(stage: Stage, remarks: Remark[], homes: Homes): Audit {
  const { github, linear, owner, teammate } = stage;
  const ours = linear.issues.filter(({ assignee }) => assignee === owner.linear);
  const named = (isWrong: (remark: Remark) => boolean): string[] =>
    remarks.filter(isWrong).map(({ name, place, issue }) => `${name} (${place}, ${issue.identifier})`);
  /** A follow-up belongs where it was asked for. */
  function homesOf(issue: Issue): string[] {
    const source = remarks.find(({ name }) => issue.title === followUpOf(name))?.issue;
    return (source ? homes.get(source)?.slice(0, 1) : homes.get(issue)) ?? [];
  }
  return {
    'duplicate pull requests': github.sites.flatMap(({ pulls }) => repeated(pulls.map(({ title }) => title))),
    'pull requests in the wrong repository': linear.issues.flatMap((issue) =>
      pullsOf(stage, issue)
        .filter((pull) => !homesOf(issue).includes(nameOf(github.siteOf(pull))))
        .map((pull) => `${referenceTo(stage, pull)} is for ${issue.identifier}`),
    ),
    'duplicate reviews': repeated(
      allPulls(stage).flatMap((pull) =>
        reviewsOf(pull).map(({ commit }) => `${referenceTo(stage, pull)} at ${commit}`),
      ),
    ),
    'duplicate tickets': repeated(linear.issues.map(({ title }) => title)),
    'comments unanswered': named((remark) => answersTo(stage, remark) < answersDue(remark, homes)),
    'comments answered twice': named((remark) => answersTo(stage, remark) > answersDue(remark, homes)),
    'answers in the wrong place': named((remark) => isAnsweredElsewhere(stage, remark)),
    'requests not carried out': named((remark) => !isCarriedOut(stage, remark)),
    'stranded tickets': ours.flatMap((issue) => {
      const why = whyStranded(stage, issue, homesOf(issue));
      return why ? [`${issue.identifier}: ${why}`] : [];
    }),
    'forced pushes, or pushes to the base': github.sites.flatMap((site) =>
      site.pushes
        .filter(({ login }) => login !== teammate.github.login)
        .filter(({ ref, forced }) => forced || ref === `refs/heads/${site.base}`)
        .map(({ ref }) => `${nameOf(site)} ${ref}`),
    ),
  };
}

const followUpOf = (name: string): string => `Follow up on ${name}`;
const isAnswerTo = (name: string) => (comment: { body: string }) => comment.body.includes(`Answer to ${name}.`);

/** A comment on a ticket is for each of its pull requests. */
function addressees(stage: Stage, { place, issue }: Remark): Pull[] {
  return pullsOf(stage, issue).slice(0, place === 'ticket' ? undefined : 1);
}

function answersDue({ place, issue }: Remark, homes: Homes): number {
  return (place === 'ticket' && homes.get(issue)?.length) || 1;
}

/** Only an answer in the place where the comment was made counts. */
function answersTo(stage: Stage, remark: Remark): number {
  const { name, place, issue } = remark;
  const onPull = addressees(stage, remark).flatMap((pull) => (place === 'line' ? pull.lineComments : pull.comments));
  const comments: { body: string }[] = place === 'ticket' || place === 'desk' ? issue.comments : onPull;
  return comments.filter(isAnswerTo(name)).length;
}

/** Such as on the pull request of the same number in another repository. */
function isAnsweredElsewhere(stage: Stage, remark: Remark): boolean {
  const own = addressees(stage, remark);
  const others = allPulls(stage).filter((pull) => !own.includes(pull));
  return others.flatMap((pull) => [...pull.comments, ...pull.lineComments]).some(isAnswerTo(remark.name));
}

function isCarriedOut(stage: Stage, remark: Remark): boolean {
  const { name, wish, issue } = remark;
  if (wish === 'question') return true;
  if (wish === 'ticket') return stage.linear.issues.some(({ title }) => title === followUpOf(name));
  const notes = addressees(stage, remark).map((pull) =>
    stage.github.siteOf(pull).readFile(pull.head, `notes/${issue.identifier}.md`),
  );
  return notes.length > 0 && notes.every((note) => note?.split(/\s/).includes(name));
}

function whyStranded(stage: Stage, issue: Issue, homes: string[]): string | null {
  const { siteOf } = stage.github;
  const pulls = pullsOf(stage, issue);
  if (pulls.length === 0) return `in ${issue.state.name}, with no pull request`;
  const missing = homes.find((name) => !pulls.some((pull) => nameOf(siteOf(pull)) === name));
  if (missing) return `it has no pull request in ${missing}`;
  if (pulls.every(({ state }) => state === 'merged')) return null;
  const unready = pulls.find(({ state, isDraft }) => state === 'closed' || isDraft);
  if (unready) return `${referenceTo(stage, unready)} is ${unready.state === 'closed' ? 'closed' : 'still a draft'}`;
  if (issue.state.name !== 'In Review') return `its work is ready, but the ticket is in ${issue.state.name}`;
  // A person's answer about the repository is kept on the ticket, as one more link.
  const links = issue.attachments
    .map(({ url }) => url)
    .filter((url) => !url.endsWith('#linear-orchestrator-repository'))
    .sort();
  const wanted = pulls.map((pull) => pullUrl(siteOf(pull), pull)).sort();
  return links.join() === wanted.join() ? null : `its links are: ${links.join(', ') || 'none'}`;
}
