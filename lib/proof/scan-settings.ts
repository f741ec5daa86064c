// The base's own secretlint settings. They are only parsed: a `.secretlintrc.js` is never run.
import * as z from 'zod';
import type { Clone } from '../workspace/clone.ts';
import { type RuleSetting, ruleName } from './credentials.ts';

export interface ScanSettings {
  rules: RuleSetting[];
  isIgnored(path: string): boolean;
}

const rule = z.object({
  id: z.string().transform(ruleName),
  options: z.record(z.string(), z.unknown()).optional(),
  disabled: z.boolean().optional(),
  allowMessageIds: z.array(z.string()).optional(),
  severity: z.enum(['info', 'warning', 'error']).optional(),
});
const configuration = z.object({ rules: z.array(rule.extend({ rules: z.array(rule).default([]) })) });

export async function readScanSettings(clone: Clone, base: string): Promise<ScanSettings> {
  const { default: ignore } = await import('ignore');
  const patterns = (await clone.readFirst(base, ['.secretlintignore'])) ?? '';
  const ignored = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  const entries = configuration.safeParse(await readConfiguration(clone, base)).data?.rules ?? [];
  return {
    rules: entries.flatMap(({ rules, ...entry }) => (entry.disabled ? [entry] : [entry, ...rules])),
    isIgnored: (path) => ignored.ignores(path),
  };
}

async function readConfiguration(clone: Clone, base: string): Promise<unknown> {
  const json = await clone.readFirst(base, ['.secretlintrc.json']);
  const yaml = await clone.readFirst(base, ['.secretlintrc.yaml', '.secretlintrc.yml']);
  const packageJson = await clone.readFirst(base, ['package.json']);
  try {
    if (json) return (await import('json5')).default.parse(json);
    if (yaml) return (await import('yaml')).default.parse(yaml);
    return JSON.parse(packageJson ?? '{}').secretlint;
  } catch {
    // Settings that cannot be read allow nothing.
    return undefined;
  }
}
