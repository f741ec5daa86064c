// Every command, with its flags and its help text.
import type { Command } from 'commander';
import { SCOPES } from '../domain/scopes.ts';
import type { Control } from '../loop/control.ts';
import { attach } from './attach.ts';
import { action } from './command.ts';
import { doctor } from './doctor.ts';
import { init } from './init/init.ts';
import { ANSWER_FLAGS } from './init/interview.ts';
import { join } from './join.ts';
import { logs } from './logs.ts';
import { mcp } from './mcp.ts';
import { open } from './open.ts';
import { planFromFile } from './plan.ts';
import { morning } from './report.ts';
import { install, uninstall } from './service/service.ts';
import { smoke } from './smoke.ts';
import { start } from './start.ts';
import { stats } from './stats.ts';
import { status } from './status.ts';
import { steer } from './steer.ts';
import { stop } from './stop.ts';
import { task } from './task.ts';
import { probeOnce, tickOnce } from './tick.ts';
import { create, list, revoke } from './token.ts';
import { why } from './why.ts';

export function addCommands(program: Command): void {
  addLoopCommands(program);
  addTicketCommands(program);
  addViewCommands(program);
  addPlanningCommands(program);
  addInstallCommands(program);
}

function addLoopCommands(program: Command): void {
  program.commandsGroup('The loop:');
  program
    .command('start')
    .description('start the gate, the background process that polls and starts the work')
    .option('--foreground', 'stay in this terminal, and print the log')
    .action(action(start));
  program
    .command('stop')
    .description('stop the gate, and list the pull requests')
    .option('--now', 'also stop running agents; the next start resumes their work')
    .action(action(stop));
  program
    .command('status')
    .description('show the gate, the agents, each pull request, and what is waiting')
    .action(action(status));
  program.command('gate').description('poll GitHub and Linear once, and change nothing').action(action(probeOnce));
  program
    .command('tick')
    .description('poll GitHub and Linear once, and start whatever is due')
    .option('--dry-run', 'only say what it would do')
    .action(action(tickOnce));
  program
    .command('doctor')
    .description('check the settings, the tokens, the Claude login and the app')
    .action(action(doctor));
  program.command('worker').description('run jobs on this machine for a gate, through Temporal').action(action(join));
  program
    .command('smoke')
    .description('as a test, answer the newest comment on a ticket that has no agent')
    .option('--dry-run', 'only show which comment it would answer')
    .option('--issue <ticket>', 'look only at this ticket')
    .option('--lookback-min <minutes>', 'how far back to look', '30')
    .action(action(smoke));
  program
    .command('demo')
    .description('simulate a night against local mock servers; needs no account')
    .option('--repo <path>', 'run it on a copy of your own git repository; may be repeated', appendTo)
    .option('--ci <command>', 'with --repo: what CI runs on each pushed commit')
    .option('--ticket <text>', 'with --repo: a ticket for the board; may be repeated', appendTo)
    .option('--watch', 'run slowly enough to follow, and keep serving the live view')
    .option('--loop', 'like --watch, but repeat until stopped')
    .option('--live', 'use your own Claude login in place of the script')
    .option('--machines <n>', 'run the jobs on this many workers, through a local Temporal server')
    .option('--serve <dir>', 'only start the mock servers, and write an .env for them in this folder')
    .option('--github-app', "work as a GitHub App, in place of a person's token")
    .option('--linear-agent', 'with --serve: write to Linear as an agent, in place of a personal key')
    // Imported here, so that a real gate does not hold the stand-ins and their GraphQL server in memory.
    .action(action(async (options) => (await import('../../demo/index.ts')).demo(options)));
}

function appendTo(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

const CONTROLS: [Control, string, string][] = [
  ['retry', '<ticket>', 'try a parked, blocked or cancelled ticket again'],
  ['cancel', '<ticket>', 'stop its agent and keep its work, until a retry or a comment'],
  ['pause', '[ticket]', 'pause one ticket; with no ticket, stop starting new agents'],
  ['resume', '[ticket]', 'undo a pause'],
];

function addTicketCommands(program: Command): void {
  program.commandsGroup('One ticket (ENG-12, or a pull request as 12 or NAME#12):');
  program.command('why <ticket>').description('explain its status, and what it is waiting for').action(action(why));
  program
    .command('logs [ticket]')
    .description("show what its agents did, or the gate's log")
    .option('-f, --follow', 'keep printing new lines')
    .action(action(logs));
  for (const [control, argument, description] of CONTROLS) {
    program
      .command(`${control} ${argument}`)
      .description(description)
      .action(action(steer.bind(null, control)));
  }
  program
    .command('attach <ticket>')
    .description('pause work on it, and open its Claude Code session in this terminal')
    .action(action(attach));
}

function addViewCommands(program: Command): void {
  program.commandsGroup('Live view, tasks and reports:');
  program
    .command('open')
    .description('open the live view in a browser')
    .option('--print', 'only print the link, which contains the access token')
    .option('--new-token', 'replace the access token, so that the old one stops working')
    .action(action(open));
  program
    .command('task [text...]')
    .description('ask for a change without a ticket; with no text, show the tasks')
    .option('--repo <name>', 'which repository it is for, if there are several')
    .option('--to <task>', 'send a follow-up to this task; with no text, show its conversation')
    .addHelpText('after', '\nThe text "-" is read from standard input.')
    .action(action(task));
  program
    .command('report')
    .description('the morning report: what to answer, what to merge, and what it cost')
    .option('--since <span>', 'how far back to count, such as 12h (default: 24h)')
    .option('--markdown', 'report as Markdown')
    .action(action(morning));
  program
    .command('stats')
    .description('how pull requests ended, and what each cost, also by model')
    .option('--since <span>', 'how far back to count, such as 7d (default: 30d)')
    .action(action(stats));
  program.command('mcp').description('run only the MCP server, for when the gate is not running').action(action(mcp));
}

function addPlanningCommands(program: Command): void {
  program.commandsGroup('Plans and MCP:');
  program
    .command('plan <file>')
    .description('turn a plan in JSON into a project, its phases and their tickets')
    .option('--dry-run', 'only check it, and say what would be created')
    .option('--queue', 'put the tickets in the ready column, assigned to tier 1')
    .action(action(planFromFile));

  const token = program.command('token').description('make, list and revoke the tokens of MCP clients');
  token
    .command('create')
    .description('make a token, and show it once')
    .option('--name <name>', 'what `token list` calls it', 'unnamed')
    .option('--scope <scopes...>', `any of: ${SCOPES.join(', ')}`, ['*'])
    .option('--expires <when>', 'such as 12h, 30d or 2030-01-31', 'never')
    .action(action(create));
  token.command('list').description("show each token's scopes, expiry and last use").action(action(list));
  token.command('revoke <id-or-name>').description('revoke a token').action(action(revoke));
}

function addInstallCommands(program: Command): void {
  program.commandsGroup('Setting up:');
  const initCommand = program
    .command('init')
    .description('ask for the settings, write the .env, link the skill, and check the setup');
  for (const flag of Object.values(ANSWER_FLAGS)) initCommand.addOption(flag);
  initCommand
    .option('--set <NAME=value...>', 'set any other variable in the .env')
    .option('--github-app', 'work as a GitHub App, and make one unless an existing one is named')
    .option('--add-repo [name]', 'add one more repository to this gate, as repos/NAME.env')
    .option('--no-linear', 'run on GitHub alone')
    .option('--no-link', "do not link the skill into Claude Code's skills folder")
    .option('-y, --yes', 'ask no questions, and use the detected values')
    .option('--force', 'change an .env or a link that is there already')
    .action(action(init));

  const service = program.command('service').description('keep the gate running, after a reboot too');
  service
    .command('install')
    .description('write a launchd or systemd user unit, and start it')
    .option('--dry-run', 'only show the unit')
    .option('--worker', 'run `worker`, in place of a gate')
    .action(action(install));
  service
    .command('uninstall')
    .description('stop the unit, and remove it')
    .option('--worker', "remove the worker's unit, in place of the gate's")
    .action(action(uninstall));
}
