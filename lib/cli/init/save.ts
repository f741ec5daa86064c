// How `init` ends: it writes a file, and checks what it wrote.
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { UsageError } from '../../domain/errors.ts';
import { lines } from '../../machine/terminal.ts';
import { type Common, conclude, configure } from '../command.ts';
import { examine } from '../doctor.ts';
import { dryRun } from '../tick.ts';
import type { Interview } from './interview.ts';

export async function askToChange(interview: Interview, envFile: string, names: string[]): Promise<void> {
  const change = `${envFile} exists, and this would set ${names.join(', ')} in it.`;
  if (await interview.confirm(`${change} Go ahead?`, false)) return;
  throw new UsageError(`${change} Nothing was written. Use --force to go ahead, or --env for another file`);
}

/** The file is never readable by others. If `check` throws for the new text, the old file stays. */
export function saveEnv(file: string, text: string, check: (draft: string) => unknown): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}`;
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
    check(draft);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** `only` names the one repository to try out. */
export async function checkAndPreview(options: Common, written: object, only?: string): Promise<void> {
  const config = configure(options);
  const doctor = await examine(config, only);
  const tonight = doctor.canStart ? await dryRun(config) : null;
  const exitCode = doctor.exitCode || (tonight?.exitCode ?? 0);
  const text = lines(
    doctor.text,
    tonight && `\nWhat it would do now, from \`tick --dry-run\`: ${tonight.text}`,
    exitCode === 0 ? '\nRun `start` to begin.' : '\nFix what failed, and run `doctor` again.',
  );
  conclude(options, { value: { ...written, doctor: doctor.value, tonight: tonight?.value ?? null }, text, exitCode });
}
