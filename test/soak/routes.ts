// The soak's three repositories and two teams, and the ways in which a ticket says where it belongs.
import type { IssueSeed } from '../../demo/linear/board.ts';
import type { Issue, Team } from '../../demo/linear/index.ts';
import type { Stage } from '../../demo/stage.ts';

const SHOP = 'corner-shop';
const OPS_COLUMNS = ['Todo', { name: 'Doing', type: 'started' } as const, 'In Review', 'Done'];

/** In this order, so that a small board has the rules that the stacks do not use. */
export const RULES = [
  'two repositories',
  'plain label',
  'label in a group',
  'line',
  'parent',
  'project',
  'answer',
  'every repository',
  'team',
  'claimed label',
  'default',
] as const;

export type Rule = (typeof RULES)[number];

/** By the names of the repositories, where each ticket must get a pull request. */
export type Homes = Map<Issue, string[]>;

/** Where a ticket says two things, the weaker one points elsewhere. */
export class Routes {
  readonly homes: Homes = new Map();
  /** The tickets on which two claims disagree. */
  readonly unclear: Issue[] = [];
  readonly #stage: Stage;
  readonly #ways: Record<Rule, [homes: string[], hints: Partial<IssueSeed>]>;

  constructor(stage: Stage) {
    this.#stage = stage;
    const { linear, team, teammate } = stage;
    const ops: Team = linear.addTeam({ name: 'Operations', key: 'OPS', states: OPS_COLUMNS });
    stage.addRepository('api', { settings: { LO_REPO_PROJECTS: 'Billing', LO_REPO_LABELS: 'backend' } });
    stage.addRepository('web', { settings: { LO_REPO_TEAMS: 'OPS' } });
    stage.configure({
      LO_TEAM: 'Engineering,Operations',
      LO_WORKING_STATUS: 'In Progress,Doing',
      LO_DEFAULT_REPO: SHOP,
    });
    const theirs = { team, assignee: teammate.linear, state: 'Backlog' };
    const parent = linear.addIssue({ ...theirs, title: 'Renew the site', labels: ['repo:web'] });
    this.#ways = {
      'two repositories': [['api', 'web'], { labels: [{ name: 'repo:api' }, { name: 'repo:web' }] }],
      'every repository': [[SHOP, 'api', 'web'], { description: `repo: ${SHOP}\nrepo: api\nrepo: web` }],
      'plain label': [['web'], { labels: [{ name: 'repo:web' }], project: 'Billing' }],
      'label in a group': [[SHOP], { labels: [{ name: SHOP, group: 'repo' }], team: ops }],
      line: [['api'], { description: 'Keep it short.\n\nrepo: api', team: ops }],
      parent: [['web'], { parent, project: 'Billing' }],
      project: [['api'], { project: 'Billing' }],
      answer: [['api'], { project: 'Billing', team: ops }],
      team: [['web'], { team: ops }],
      'claimed label': [['api'], { labels: ['backend'] }],
      default: [[SHOP], {}],
    };
  }

  /** A ticket in Todo for the loop to take. */
  file(rule: Rule, fields: Partial<IssueSeed> & { title: string }): Issue {
    const { linear, team, owner, teammate } = this.#stage;
    const [homes, hints] = this.#ways[rule];
    const issue = linear.addIssue({ team, assignee: owner.linear, creator: teammate.linear, ...hints, ...fields });
    this.homes.set(issue, homes);
    if (rule === 'answer') this.unclear.push(issue);
    return issue;
  }

  /** The teammate answers each question once. */
  answer(): void {
    const { linear, teammate } = this.#stage;
    for (const issue of this.unclear) {
      const [question] = questionsOn(issue);
      if (!question || issue.comments.some(({ user }) => user === teammate.linear)) continue;
      linear.addComment(issue, teammate.linear, this.homes.get(issue)?.join() ?? '', { parent: question });
    }
  }

  offences(): string[] {
    return this.#stage.linear.issues.flatMap((issue) => {
      const { length } = questionsOn(issue);
      return length === Number(this.unclear.includes(issue)) ? [] : `${issue.identifier} was asked ${length} times`;
    });
  }
}

function questionsOn({ comments }: Issue): Issue['comments'] {
  return comments.filter(({ body }) => /which repository/i.test(body));
}
