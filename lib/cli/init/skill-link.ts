import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { packageRoot } from '../../config/package-root.ts';
import type { Interview } from './interview.ts';

export interface SkillLink {
  /** Where to make a link, if anywhere. */
  at?: string;
  text: string;
}

/** Asks whether to link the skill. An existing link is replaced only with consent, and a real folder is never replaced. */
export async function askSkillLink(interview: Interview, isForced: boolean): Promise<SkillLink> {
  const claudeDir = process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const at = join(claudeDir, 'skills', 'linear-orchestrator');
  if (existsSync(at) && realpathSync(at) === packageRoot) return { text: `The skill is at ${at} already.` };
  const plugins = join(claudeDir, 'plugins', 'installed_plugins.json');
  if (existsSync(plugins) && readFileSync(plugins, 'utf8').includes('"linear-orchestrator@')) {
    return { text: 'The plugin provides the skill, so it needs no link.' };
  }

  const linked = { at, text: `Linked the skill at ${at}.` };
  const present = lstatSync(at, { throwIfNoEntry: false });
  if (!present) {
    const isWanted = await interview.confirm(`Link the skill at ${at}, for /linear-orchestrator?`, true);
    return isWanted ? linked : { text: 'The skill is not linked.' };
  }
  if (!present.isSymbolicLink()) {
    return { text: `The skill is not linked: ${at} is another install. Move it away, and run \`init\` again.` };
  }
  const other = `${at} leads to ${readlinkSync(at)}.`;
  const isReplaced = isForced || (await interview.confirm(`${other} Replace the link?`, false));
  return isReplaced ? linked : { text: `The skill is not linked: ${other} --force replaces the link.` };
}

export function linkSkill(at: string): void {
  mkdirSync(dirname(at), { recursive: true });
  if (lstatSync(at, { throwIfNoEntry: false })) unlinkSync(at);
  symlinkSync(packageRoot, at);
}
