import type { Command } from 'commander';
import { SCOPES } from '../../domain/scopes.ts';
import { lazily } from '../action.ts';

export function addPlanningCommands(program: Command): void {
  program.commandsGroup('Plans and MCP:');
  program
    .command('plan <file>')
    .description('turn a plan in JSON into a project, its phases and their tickets')
    .option('--dry-run', 'only check it, and say what would be created')
    .option('--queue', 'put the tickets in the ready column, assigned to tier 1')
    .action(lazily(async () => (await import('../plan.ts')).planFromFile));

  const token = program.command('token').description('make, list and revoke the tokens of MCP clients');
  token
    .command('create')
    .description('make a token, and show it once')
    .option('--name <name>', 'what `token list` calls it', 'unnamed')
    .option('--scope <scopes...>', `any of: ${SCOPES.join(', ')}`, ['*'])
    .option('--expires <when>', 'such as 12h, 30d or 2030-01-31', 'never')
    .action(lazily(async () => (await import('../token.ts')).create));
  token
    .command('list')
    .description("show each token's scopes, expiry and last use")
    .action(lazily(async () => (await import('../token.ts')).list));
  token
    .command('revoke <id-or-name>')
    .description('end a token')
    .action(lazily(async () => (await import('../token.ts')).revoke));
}
