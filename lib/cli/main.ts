import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { messageOf } from '../domain/errors.ts';
import { addInstallCommands } from './commands/install.ts';
import { addLoopCommands } from './commands/loop.ts';
import { addPlanningCommands } from './commands/planning.ts';
import { addTicketCommands } from './commands/ticket.ts';
import { addViewCommands } from './commands/view.ts';
import { warn } from './terminal.ts';

const { description, version } = createRequire(import.meta.url)('linear-orchestrator/package.json');

const program = new Command('linear-orchestrator')
  .description(description)
  .version(version)
  .option('--env <file>', 'the .env to use')
  .option('--json', 'report as JSON')
  .option('--debug', 'show a stack trace with an error')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

addLoopCommands(program);
addTicketCommands(program);
addViewCommands(program);
addPlanningCommands(program);
addInstallCommands(program);

// As in `logs | head`.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    warn((program.opts().debug && (error as Error).stack) || messageOf(error));
    // By name, because `status` is built apart, with a copy of the class.
    process.exitCode = (error as Error).name === 'UsageError' ? 2 : 1;
  }
}
