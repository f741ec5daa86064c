import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { messageOf, UsageError } from '../domain/errors.ts';
import { warn } from '../machine/terminal.ts';
import { addCommands } from './commands.ts';

const { description, version } = createRequire(import.meta.url)('linear-orchestrator/package.json');

const program = new Command('linear-orchestrator')
  .description(description)
  .version(version)
  .option('--env <file>', 'the .env to use')
  .option('--json', 'report as JSON')
  .option('--debug', 'show a stack trace with an error')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

addCommands(program);

// The reader closed the pipe, as in `logs | head`.
process.stdout.on('error', () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    warn((program.opts().debug && (error as Error).stack) || messageOf(error));
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
