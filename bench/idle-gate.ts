import { setTimeout as sleep } from 'node:timers/promises';
import { alwaysGreen, type HostedRepository } from '../demo/github/index.ts';
import type { Team } from '../demo/linear/index.ts';
import type { Stage } from '../demo/stage.ts';
import { newBody } from '../lib/github/body.ts';
import { renderOpening } from '../lib/github/markers.ts';
import { runningJobs } from '../lib/store/jobs.ts';
import { latestTrial } from '../lib/store/trials.ts';
import { seedMark } from '../test/support/seed.ts';
import { type MeasuredGate, waitFor, withGate } from './measured-gate.ts';

/** GitHub's timestamps are whole seconds, so the gate rereads a pull request until its last change is 2 s old. */
const SETTLING_MS = 2_100;
/** The columns of the tickets that have no pull request. They are a teammate's, so the gate takes none. */
const COLUMNS = ['Todo', 'Backlog', 'Backlog', 'Done', 'Done'];

export interface Size {
  pulls: number;
  tickets: number;
  repositories?: number;
  teams?: number;
}

/** A gate with nothing to do: each of its pull requests is ready, and waits for a person. */
export function withIdleGate<T>(size: Size, measure: (gate: MeasuredGate) => Promise<T>): Promise<T> {
  return withGate({ prepare: (stage) => fillBoard(stage, size) }, async (gate) => {
    const { github, linear } = gate.stage;
    const writes = (): number => [...github.requests, ...linear.requests].filter((one) => one.writes).length;
    // Wait until the gate has written every checklist, and has read it back.
    for (let before = -1; writes() > before; ) {
      before = writes();
      await sleep(SETTLING_MS);
      await gate.probe(2);
    }
    for (const site of github.sites.filter(({ pulls }) => pulls.length > 1)) {
      const store = gate.store.of({ scope: site === github ? '' : site.repo });
      await waitFor(`the trial in ${site.repo}`, () => latestTrial.read(store));
    }
    await waitFor('the last job to end', () => runningJobs(gate.store).length === 0);
    await gate.probe(2);
    const ready = github.sites
      .flatMap(({ pulls }) => pulls)
      .filter(({ isDraft, body }) => !isDraft && body.includes('CI is green'));
    if (ready.length !== size.pulls) throw new Error(`Only ${ready.length} of ${size.pulls} pull requests are ready`);
    return measure(gate);
  });
}

/** The tickets and the pull requests are dealt out evenly. Each ticket has a label that names its repository. */
function fillBoard(stage: Stage, { pulls, tickets, repositories = 1, teams: teamCount = 1 }: Size): void {
  const { github, linear, owner, teammate } = stage;
  const { teams } = linear.workspace;
  while (teams.length < teamCount) linear.addTeam({ name: `Team ${teams.length + 1}`, key: `T${teams.length + 1}` });
  while (github.sites.length < repositories) {
    const site = stage.addRepository(`service-${github.sites.length + 1}`);
    site.ci = alwaysGreen(site);
  }
  stage.configure({ LO_TEAM: teams.map(({ name }) => name).join() });

  const siteOf = (n: number): HostedRepository => github.sites[n % repositories] as HostedRepository;
  function placeOf(n: number): { team: Team; labels: string[] } {
    const labels = repositories > 1 ? [`repo:${siteOf(n).repo.split('/')[1]}`] : [];
    return { team: teams[(n + Math.floor(n / repositories)) % teamCount] as Team, labels };
  }
  for (let n = pulls; n < tickets; n++) {
    linear.addIssue({
      ...placeOf(n),
      title: `Ticket ${n}`,
      state: COLUMNS[n % COLUMNS.length],
      assignee: teammate.linear,
    });
  }
  const wanted = Array.from({ length: pulls }, (_, n) => {
    const title = `Show the price of product ${n} with its currency`;
    const { id, identifier, branchName } = linear.addIssue({
      ...placeOf(n),
      title,
      state: 'In Review',
      assignee: owner.linear,
    });
    const origin = { key: id, label: identifier, assignee: owner.linear.id, since: Date.now() };
    const body = newBody(renderOpening(origin, null, undefined), title);
    return { branch: branchName, title: `${identifier}: ${title}`, body, draft: true };
  });
  for (const site of github.sites) {
    const own = wanted.filter((_, n) => siteOf(n) === site);
    for (const pull of site.openPulls(owner.github, own)) {
      const { head } = pull;
      seedMark(stage, pull, { kind: 'work', head });
      seedMark(stage, pull, { kind: 'review', head, findings: 0 });
      seedMark(stage, pull, { kind: 'ready', head, draftToggles: 0 });
      site.setDraft(pull, owner.github, false);
    }
  }
}
