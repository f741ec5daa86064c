import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { readText } from '../../config/env-file.ts';
import { packageRoot } from '../../config/package-root.ts';
import { repositoriesDir } from '../../config/repository-files.ts';
import type { Comment, ReferredComment } from '../../domain/comment.ts';
import { digest, printable } from '../../text/format.ts';
import { paragraphs } from '../../text/markdown.ts';

const OWN_PROMPTS = 'prompts.local';

/** The operator's version of a prompt, from beside the .env, or else ours. */
export function promptText({ home }: Config, name: string): string {
  const own = join(home, OWN_PROMPTS, `${name}.md`);
  return readText(existsSync(own) ? own : join(packageRoot, 'prompts', `${name}.md`)).trim();
}

/** A warning for each file that is meant to replace a prompt, and has the name of none. */
export function strayPrompts({ home }: Config): string[] {
  const namesIn = (dir: string): string[] =>
    existsSync(dir)
      ? readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'))
      : [];
  const ours = namesIn(join(packageRoot, 'prompts')).sort();
  return namesIn(join(home, OWN_PROMPTS))
    .filter((name) => !ours.includes(name))
    .map((name) => `${join(home, OWN_PROMPTS, name)} replaces no prompt. Their names are: ${ours.join(', ')}`);
}

/** The operator's rules for all repositories, and for this one. `file` is where a new rule for this one belongs. */
export function ownRules({ home, name, routing }: Config): { file: string; text: string } {
  const [shared, own] = [join(home, 'rules.md'), join(repositoriesDir(home), `${name}.md`)];
  const texts = [shared, own].map((file) => (existsSync(file) ? readText(file) : ''));
  return { file: routing ? own : shared, text: paragraphs(...texts) };
}

export function rulesText(config: Config): string {
  const text = config.rules ?? ownRules(config).text;
  return paragraphs(promptText(config, 'rules'), text && `# The operator's rules\n\n${text}`);
}

/** Outside text, between tags that it cannot close: they are named after a hash of the text itself. */
export function block(name: string, text: string | null | undefined): string | null {
  if (!text?.trim()) return null;
  const tag = `${name}-${digest(text, 8)}`;
  return `<${tag}>\n${printable(text).trim()}\n</${tag}>`;
}

export function commentText({ author, createdAt, body, quoted, referred = [] }: Comment): string {
  const own = quoted ? `On this text of the ticket's description:\n${quoted.replace(/^/gm, '> ')}\n${body}` : body;
  const text = paragraphs(own, ...referred.map(referredText));
  return `${author}, ${new Date(createdAt).toISOString().slice(0, 16)}Z:\n${text.replace(/^/gm, '  ')}`;
}

function referredText({ author, body }: ReferredComment): string {
  return body === null
    ? `[This refers to a comment by ${author}, which is left out because it was edited afterwards.]`
    : `[This refers to the following comment by ${author}, who may not steer.]\n${body.replace(/^/gm, '> ')}`;
}
