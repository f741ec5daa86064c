import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { messageOf, UsageError } from '../domain/errors.ts';
import { warn } from '../machine/terminal.ts';
import { fullDiskLine } from '../plan/disk.ts';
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

// The reader closed the pipe, as in `logs | head`. A file on a full disk must not end a gate in the foreground.
process.stdout.on('error', (error) => fullDiskLine(error.message) ?? process.exit());

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const { stack, code = '' } = error as NodeJS.ErrnoException;
    const cure = fullDiskLine(String(code)) ? '. Free some space, and run the command again' : '';
    warn((program.opts().debug && stack) || messageOf(error) + cure);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
