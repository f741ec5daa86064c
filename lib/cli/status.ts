import { messageOf } from '../domain/errors.ts';
import type { AgentStatus, Status } from '../loop/status.ts';
import { overdue } from '../loop/watchdog.ts';
import { lines } from '../machine/terminal.ts';
import { nameOf } from '../plan/actions.ts';
import { isOver } from '../plan/decision.ts';
import { describePause } from '../plan/pauses.ts';
import { describeMachine } from '../report/machine-wording.ts';
import { gateInFile } from '../store/gate-file.ts';
import { Store } from '../store/store.ts';
import { dollars, duration } from '../text/format.ts';
import { type Common, conclude, configure, report } from './command.ts';
import { currentStatus } from './current-world.ts';
import { byStage, section, showItem } from './show.ts';

export async function status(options: Common): Promise<void> {
  const config = configure(options);
  try {
    const current = await currentStatus(config, Store.peek(config.stateDir));
    report(options, current, showStatus(current));
  } catch (error) {
    // A gate that hangs in the middle of a write keeps the store locked, and that must not hide the cause.
    const gate = { pid: gateInFile(config.stateDir)?.pid, overdue: overdue(config.stateDir) };
    if (!gate.overdue) throw error;
    const text = lines(gate.overdue, `Nothing more can be shown: ${messageOf(error)}`);
    conclude(options, { value: { gate, reason: gate.overdue }, text, exitCode: 1 });
  }
}

function showStatus(status: Status): string {
  const { gate, webhooks, slots, pause, quota, now, repositories = [] } = status;
  const served = repositories.map(({ name }) => name).join(', ') || status.repo;
  const row = (name: string, text: string): string => `${name.padEnd(6)} ${text}`;
  const probed = gate.lastProbeAt ? `, last probe ${duration(now - gate.lastProbeAt)} ago` : '';
  const items = byStage(status.items).filter(({ stage, unanswered }) => unanswered > 0 || !isOver(stage));
  const week = quota && quota.resetsAt > now ? `; ${Math.round(quota.weeklyUsed * 100)}% of the week's usage` : '';
  return lines(
    row(
      'Gate',
      gate.pid
        ? `${gate.overdue ? 'overdue' : 'running'} on ${served}, as process ${gate.pid}${probed}`
        : `not running (${served})`,
    ),
    ...repositories.flatMap(({ name, problem, pause }) => [
      problem && row('Broken', `${name}: ${problem}`),
      pause && row('Paused', `${name}: ${describePause(pause)}`),
    ]),
    !status.hasLinear && row('Linear', 'not set up: it runs on GitHub alone'),
    (gate.url || gate.viewProblem) && row('View', gate.url ?? `${gate.viewProblem}`),
    webhooks && row('Hooks', 'url' in webhooks ? webhooks.url : webhooks.problem),
    row('Now', status.reason),
    gate.overdue && status.machine.diskFull && row('Disk', status.machine.diskFull),
    status.storeProblem && row('Store', status.storeProblem),
    ...status.warnings.map((warning) => row('Unread', warning)),
    row('Slots', `${slots.free} free: ${slots.text}`),
    !slots.byMemory && !status.machines && row('Memory', slots.memory),
    ...status.problems.filter(({ cause }) => cause === 'model').map(({ text }) => row('Claude', text)),
    pause && row('Paused', describePause(pause)),
    ...(status.machines ? [] : status.problems)
      .filter(({ cause }) => cause === 'machine')
      .map(({ text }) => row('Jobs', text)),
    row('Spend', `${dollars(status.spentTodayUsd)} in the last 24 hours${week}`),
    status.failedServers.length > 0 && row('MCP', `could not connect to: ${status.failedServers.join(', ')}`),
    section(
      'Machines',
      (status.machines ?? []).map((one) => `  ${one.name}: ${describeMachine(one)}`),
    ),
    section(
      'Agents',
      status.agents.map((agent) => showAgent(agent, now)),
    ),
    section('Pull requests', items.filter(({ pr }) => pr !== null).map(showItem)),
    section(status.hasLinear ? 'Tickets' : 'Tasks', items.filter(({ pr }) => pr === null).map(showItem)),
    section(
      'Worktrees kept, because they have unpushed work',
      status.keptWorktrees.map((dir) => `  ${dir}`),
    ),
  );
}

function showAgent(agent: AgentStatus, now: number): string {
  return lines(
    `  ${nameOf(agent)}: ${agent.task}${agent.machine ? `, on ${agent.machine}` : ''}, for ${duration(now - agent.startedAt)}`,
    agent.doing && `    ${agent.doing}`,
  );
}
