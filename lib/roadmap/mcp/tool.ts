import type { z } from 'zod';
import type { Scope } from '../../domain/scopes.ts';
import type { Planner } from '../planner.ts';

export interface Tool<Input = unknown, Output = object> {
  name: string;
  description: string;
  /** A token must have all of these. */
  scopes: Scope[];
  effect: 'reads' | 'adds' | 'changes';
  input: z.ZodType<Input>;
  output: z.ZodType<Output>;
  run(planner: Planner, input: Input): Promise<NoInfer<Output>>;
}

/** Has the compiler check a tool's schemas against its operation. */
export function tool<Input, Output extends object>(definition: Tool<Input, Output>): Tool {
  return definition;
}

export function missingScopes({ scopes }: Tool, granted: Scope[]): Scope[] {
  return granted.includes('*') ? [] : scopes.filter((scope) => !granted.includes(scope));
}
