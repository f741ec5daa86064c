// Plans of dependent tickets in a soak, and a teammate who merges, rejects and comments on their layers.
import type { HostedRepository, Pull } from '../../demo/github/index.ts';
import type { Issue } from '../../demo/linear/index.ts';
import type { Stage } from '../../demo/stage.ts';
import { type Dice, pick } from './dice.ts';
import { pullsOf, type Remark, referenceTo, speak } from './people.ts';
import type { Routes, Rule } from './routes.ts';

const METHODS = ['merge', 'squash', 'rebase'] as const;
const ENDINGS = ['kept', 'button', 'API'] as const;
const LAYERS = 3;
/** One stack is merged in each repository. */
const ROUTED_BY = { merge: 'default', squash: 'claimed label', rebase: 'team' } as const;

/** Something that the teammate does once a condition holds. */
interface Act {
  isDue(): boolean;
  play(): unknown;
}

/** One stack for each way to merge, and one whose bottom is rejected and then reopened. A ticket in another repository waits for the first merge. */
export class Stacks {
  readonly issues: Issue[] = [];
  readonly remarks: Remark[] = [];
  readonly #stage: Stage;
  readonly #routes: Routes;
  readonly #scripts: Act[][];
  readonly #waiting: Issue;

  constructor(stage: Stage, routes: Routes, dice: Dice) {
    this.#stage = stage;
    this.#routes = routes;
    const shift = Math.floor(dice() * ENDINGS.length);
    const merges = METHODS.map((method, index) => {
      const layers = this.#plan(method, ROUTED_BY[method]);
      const ending = ENDINGS[(index + shift) % ENDINGS.length];
      return [this.#askForChange(layers, pick(dice, layers.slice(0, -1))), this.#merge(layers, method, ending)];
    });
    this.#scripts = [...merges, this.#reject(this.#plan('rejected', 'default'), dice() < 0.5)];
    this.#waiting = routes.file('team', { title: 'Use what the shop merged', blockedBy: this.issues.slice(0, 1) });
  }

  get isPlayed(): boolean {
    return this.#scripts.every((acts) => acts.length === 0);
  }

  play(): void {
    for (const acts of this.#scripts) if (acts[0]?.isDue()) acts.shift()?.play();
  }

  /** Each open layer must show only its own note, hold all that is below it, and aim at a living branch. */
  offences(): string[] {
    const layers = this.issues.flatMap((issue) => {
      const pull = this.#pull(issue);
      if (pull?.state !== 'open') return [];
      const site = this.#stage.github.siteOf(pull);
      const lower = site.pulls.find(({ branch }) => branch === pull.base);
      const files = site.changedFiles(pull).join();
      const isSound = files === `notes/${issue.identifier}.md` && (!lower || lower.state === 'open');
      const isCurrent = !lower || site.repository.history.contains(pull.head, lower.head);
      return isSound && isCurrent ? [] : `${referenceTo(this.#stage, pull)} targets ${pull.base}, and changes ${files}`;
    });
    const [blocker, waiting] = [this.#pull(this.issues[0] as Issue), this.#pull(this.#waiting)];
    const isEarly = waiting && !(blocker?.closedAt && blocker.closedAt <= waiting.createdAt);
    return isEarly ? [...layers, `${referenceTo(this.#stage, waiting)} did not wait for its blocker's merge`] : layers;
  }

  #plan(name: string, rule: Rule): Issue[] {
    const layers: Issue[] = [];
    while (layers.length < LAYERS) {
      const title = `Write part ${layers.length + 1} of the ${name} plan`;
      layers.push(this.#routes.file(rule, { title, priority: 1, blockedBy: layers.slice(-1) }));
    }
    this.issues.push(...layers);
    return layers;
  }

  #pull = (issue: Issue): Pull | undefined => pullsOf(this.#stage, issue)[0];
  #areReady = (layers: Issue[]): boolean => layers.every((issue) => this.#pull(issue)?.isDraft === false);

  #askForChange(layers: Issue[], issue: Issue): Act {
    const remark: Remark = { name: `Q${1001 + this.remarks.length}`, wish: 'change', place: 'conversation', issue };
    this.remarks.push(remark);
    return { isDue: () => this.#areReady(layers), play: () => speak(this.#stage, remark) };
  }

  /** It does not wait for the change to reach the top, so the merge can overtake it. */
  #merge(layers: Issue[], method: (typeof METHODS)[number], ending?: (typeof ENDINGS)[number]): Act {
    const { github, teammate } = this.#stage;
    const { name, issue } = this.remarks.at(-1) as Remark;
    const bottom = (): Pull => this.#pull(layers[0] as Issue) as Pull;
    const site = (): HostedRepository => github.siteOf(bottom());
    const isChanged = (): boolean =>
      Boolean(
        site()
          .readFile(this.#pull(issue)?.head ?? '', `notes/${issue.identifier}.md`)
          ?.includes(name),
      );
    return {
      isDue: () => isChanged() && !bottom().isDraft,
      play() {
        site().merge(bottom(), teammate.github, method);
        if (ending === 'button') site().deleteMergedBranch(bottom(), teammate.github);
        if (ending === 'API') site().deleteBranch(bottom().branch, teammate.github);
      },
    };
  }

  #reject(layers: Issue[], deletes: boolean): Act[] {
    const { github, teammate } = this.#stage;
    const [bottom, middle] = [0, 1].map((index) => () => this.#pull(layers[index] as Issue) as Pull);
    function close(): void {
      github.closePull(bottom(), teammate.github);
      if (deletes) github.deleteBranch(bottom().branch, teammate.github);
    }
    const hasAsked = (): boolean => middle().comments.some(({ body }) => body.includes('closed without merging. This'));
    return [
      { isDue: () => this.#areReady(layers), play: close },
      { isDue: hasAsked, play: () => github.reopenPull(bottom(), teammate.github) },
    ];
  }
}
