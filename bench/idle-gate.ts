import { setTimeout as sleep } from 'node:timers/promises';
import type { Stage } from '../demo/stage.ts';
import { newBody } from '../lib/github/body.ts';
import { renderOpening } from '../lib/github/markers.ts';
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
    await waitFor('the trial', () => latestTrial.read(gate.store));
    await gate.probe(2);
    const ready = github.pulls.filter(({ isDraft, body }) => !isDraft && body.includes('CI is green'));
    if (ready.length !== size.pulls) throw new Error(`Only ${ready.length} of ${size.pulls} pull requests are ready`);
    return measure(gate);
  });
}

function fillBoard(stage: Stage, size: Size): void {
  const { github, linear, team, owner, teammate } = stage;
  for (let n = size.pulls; n < size.tickets; n++) {
    linear.addIssue({ team, title: `Ticket ${n}`, state: COLUMNS[n % COLUMNS.length], assignee: teammate.linear });
  }
  const wanted = Array.from({ length: size.pulls }, (_, n) => {
    const title = `Show the price of product ${n} with its currency`;
    const { id, identifier, branchName } = linear.addIssue({ team, title, state: 'In Review', assignee: owner.linear });
    const origin = { key: id, label: identifier, assignee: owner.linear.id, since: Date.now() };
    const body = newBody(renderOpening(origin, null, undefined), title);
    return { branch: branchName, title: `${identifier}: ${title}`, body, draft: true };
  });
  for (const pull of github.openPulls(owner.github, wanted)) {
    const { head } = pull;
    seedMark(stage, pull, { kind: 'work', head });
    seedMark(stage, pull, { kind: 'review', head, findings: 0 });
    seedMark(stage, pull, { kind: 'ready', head, draftToggles: 0 });
    github.setDraft(pull, owner.github, false);
  }
}
