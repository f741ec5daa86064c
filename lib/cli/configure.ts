import { type Config, loadConfig } from '../config/config.ts';
import { strayPrompts } from '../jobs/shared/prompts.ts';
import type { Common } from './action.ts';
import { warn } from './terminal.ts';

export function configure({ env }: Common): Config {
  const config = loadConfig(env);
  for (const warning of [...config.warnings, ...strayPrompts(config)]) warn(`Warning: ${warning}`);
  return config;
}
