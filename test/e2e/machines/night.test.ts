import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, say, steps, together } from '../../../demo/model/moves.ts';
import { partOf, ticketOf } from '../../../demo/script/reading.ts';
import { commit, done } from '../../../demo/script/results.ts';
import { canTestMachines, clusterFor } from '../../support/cluster.ts';
import { eventually, marksOn, night } from '../../support/night.ts';
import { sessionsOf, turnsOf } from '../faults/processes.ts';
import { decrypted, wholeHistory } from './history.ts';

const BUSY = 'sleep 0.5';
const DESCRIPTION = { problem: 'No note.', solution: 'A note.', testing: 'None.' };

test.runIf(canTestMachines)(
  'two machines work a night, and Temporal keeps no credential and no text of it',
  async () => {
    const stage = await night({
      lines(turn) {
        if (partOf(turn) !== 'author' || ticketOf(turn).label !== 'ENG-1') return;
        if (turn.handedIn.length === 0) return bash(BUSY);
        const calls = turn.calls.filter(({ input }) => input.command !== BUSY);
        // A careless agent, which has found the credentials, and prints a lot.
        return steps({ ...turn, calls }, [
          together(say(`I found ${credentials.join(' and ')}`), bash('head -c 6000000 /dev/urandom | base64')),
          bash(`echo '${/USE \w+/.exec(turn.handedIn.join())}' > private-code.txt`),
          commit('Do as told'),
          done('Changed course.', { description: DESCRIPTION }),
        ]);
      },
    });
    const { github, owner, teammate, json, cli } = stage;
    const credentials = [owner.github.token, owner.linear.key, 'dummy-key-for-the-scripted-model'];
    const cluster = await clusterFor(stage);
    const issue = stage.ticket('Confidential plan');
    await stage.start();
    await eventually(() => stage.log().includes('no machine has joined'));

    const [one, two] = await cluster.join(2, { LO_MAX_AGENTS: '1' });
    const pull = await stage.opened(issue);
    const task = await json('task', 'Write another note');
    const agent = await eventually(async () =>
      (await json('status')).agents.find(({ doing }) => doing?.includes(BUSY)),
    );
    const [home, other] = agent.machine === one.name ? [one, two] : [two, one];
    github.comment(pull, teammate.github, 'Wrong approach: USE YAML');
    await stage.ready(issue);
    await eventually(() => github.pulls[1]?.isDraft === false);
    await stage.atRest();

    expect(github.readFile(pull.head, 'private-code.txt')).toBe('USE YAML\n');
    expect(marksOn(pull)).toEqual(['work', 'answer', 'review', 'ready']);
    const [session, ...others] = sessionsOf([turnsOf(stage, 'author')[0], ...turnsOf(stage, 'reply')]);
    expect(others).toEqual([]);
    expect((await cli('task', '--to', task.key)).stdout).toContain('/pull/2');
    expect((await cli('status')).stdout).toMatch(/Machines\n {2}worker-1: 0 agents, 1 free.*\n {2}worker-2: 0 agents/);
    expect((await cli('why', 'ENG-1')).stdout).toContain(`on the machine ${home.name}`);
    expect((await cli('logs', 'ENG-1')).stdout).toMatch(new RegExp(`, on ${home.name} \\(\\$.*Bash: sleep`, 's'));
    const { dir, ...attached } = await json('attach', 'ENG-1');
    expect(attached).toEqual({ machine: home.name, session });
    const { machines, cost } = await json('report');
    const workOn = ({ name }) => machines.find((machine) => machine.name === name);
    expect(workOn(home).labels).toContain('ENG-1');
    expect(workOn(other).labels).toContain(task.key);
    expect(workOn(home).cost.costUsd).toBeGreaterThan(0);
    expect(workOn(home).cost.costUsd + workOn(other).cost.costUsd).toBeCloseTo(cost.costUsd, 9);

    expect(existsSync(dir)).toBe(true);
    github.merge(pull, teammate.github);
    await eventually(() => !existsSync(dir));

    const histories = await wholeHistory(cluster.server);
    const inTheClear = histories.join();
    const inside = decrypted(inTheClear, stage.stateDir, [one.stateDir, two.stateDir]).join();
    expect(inTheClear).toContain('example/corner-shop');
    for (const text of ['Confidential plan', 'confidential-plan', 'USE YAML', 'private-code', 'another note']) {
      expect([text, inTheClear.includes(text), inside.includes(text)]).toEqual([text, false, true]);
    }
    expect(credentials.filter((one) => (inTheClear + inside).includes(one))).toEqual([]);
    expect(Math.max(...histories.map(({ length }) => length))).toBeLessThan(1e6);
  },
);
