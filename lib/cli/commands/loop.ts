import type { Command } from 'commander';
import { lazily } from '../action.ts';

const appendTo = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addLoopCommands(program: Command): void {
  program.commandsGroup('The loop:');
  program
    .command('start')
    .description('start the gate, detached')
    .option('--foreground', 'stay in this terminal, and print the log')
    .action(lazily(async () => (await import('../start.ts')).start));
  program
    .command('stop')
    .description('end the loop, and list the pull requests')
    .option('--now', 'end running agents too, resumably')
    .action(lazily(async () => (await import('../stop.ts')).stop));
  program
    .command('status')
    .description('show the gate, the agents, each pull request, and what waits')
    .action(lazily(async () => (await import('../status.ts')).status));
  program
    .command('gate')
    .description('probe once, and change nothing')
    .action(lazily(async () => (await import('../by-hand.ts')).probeOnce));
  program
    .command('tick')
    .description('probe once, and do what there is to do')
    .option('--dry-run', 'only say what it would do')
    .action(lazily(async () => (await import('../by-hand.ts')).tickOnce));
  program
    .command('doctor')
    .description('check the settings, the tokens, the Claude login and the app')
    .action(lazily(async () => (await import('../doctor.ts')).doctor));
  program
    .command('smoke')
    .description('answer the newest comment that waits for the desk, once')
    .option('--dry-run', 'only say which comment')
    .option('--issue <ticket>', 'look at this ticket alone')
    .option('--lookback-min <minutes>', 'how far back to look', '30')
    .action(lazily(async () => (await import('../smoke.ts')).smoke));
  program
    .command('demo')
    .description('play a night against stand-ins, with no account')
    .option('--repo <path>', 'play it on a copy of your own git repository, in place of the sample shop')
    .option('--ci <command>', 'with --repo: what CI runs on each pushed commit')
    .option('--ticket <text>', 'with --repo: a ticket for the board; may be repeated', appendTo)
    .option('--watch', 'play at a human pace, and keep serving the live view')
    .option('--loop', 'as --watch, over and over')
    .option('--live', 'use your own Claude login in place of the script')
    .option('--serve <dir>', 'only serve the stand-ins, and write an .env for them there')
    .action(lazily(async () => (await import('../../../demo/index.ts')).demo));
}
