import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../lib/config/package-root.ts';
import { type Figure, under } from './figure.ts';

/** Claude's tokenizer is not published. Anthropic's rule of thumb for English is 3.5 to 4, and this errs high. */
const BYTES_PER_TOKEN = 3;

const bytesOf = (path: string): number => statSync(join(packageRoot, path)).size;
const tokens = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

export function prompts(): Figure[] {
  const skill = bytesOf('SKILL.md');
  const rules = 'prompts/rules.md';
  const [longest = ''] = readdirSync(join(packageRoot, 'prompts'), { recursive: true })
    .map((name) => `prompts/${name}`)
    .filter((path) => path.endsWith('.md') && path !== rules)
    .sort((a, b) => bytesOf(b) - bytesOf(a));
  const prompt = bytesOf(longest) + bytesOf(rules);
  return [
    { measure: 'estimated tokens in SKILL.md', ...under(1_000, tokens(skill)), detail: `${skill} bytes` },
    {
      measure: 'estimated tokens of our own in the longest prompt',
      ...under(1_500, tokens(prompt)),
      detail: `${prompt} bytes: ${longest} and ${rules}`,
    },
  ];
}
