import { resolve } from 'node:path';
import * as prompts from '@clack/prompts';
import { expandHome, type Variables } from '../../config/env-file.ts';
import { FIELDS, readSettings, type Settings } from '../../config/settings.ts';
import { messageOf, UsageError } from '../../domain/errors.ts';
import { oneLine, printable } from '../../text/format.ts';
import { ANSWER_FLAGS, type Asked } from './flags.ts';

export interface Choice {
  value: string;
  label: string;
  /** The other names by which a setting may call it. */
  aliases?: string[];
}

/** A longer list scrolls. */
const ROWS = 10;

class Cancelled extends Error {}

/** A question is skipped if a flag has answered it. With nobody to ask, its default is the answer. */
export class Interview {
  readonly answers: Record<string, string> = {};
  readonly #file: Variables;
  readonly #home: string;
  readonly #isAttended: boolean;
  #group: Asked[] = [];

  /** `file` is what the .env holds already, which is every question's first default. */
  constructor(file: Variables, home: string, isAttended: boolean) {
    this.#file = file;
    this.#home = home;
    this.#isAttended = isAttended;
  }

  known(name: string): string | undefined {
    return (this.answers[name] ?? this.#file[name]) || undefined;
  }

  settings(): Settings {
    return readSettings({}, { ...this.#file, ...this.answers }, this.#home);
  }

  /** A path that was typed starts from this folder, but in the file it would start from the file's. */
  answer(name: string, text: string): void {
    const value = text.trim();
    const isNewPath = value && value !== this.#file[name] && FIELDS[name as keyof Settings]?.kind === 'path';
    this.answers[name] = isNewPath ? resolve(expandHome(value)) : value;
  }

  async text(name: Asked, message: string, suggestion = ''): Promise<string> {
    return this.#ask(name, suggestion, (initialValue) => prompts.text({ message, initialValue }));
  }

  async secret(name: Asked, question: string, suggestion = ''): Promise<string> {
    const secret = await this.#ask(name, suggestion, async (kept) => {
      const message = kept ? `${question} Enter keeps the one that ends in ${kept.slice(-4)}.` : question;
      return (await prompts.password({ message })) || kept;
    });
    if (/[^!-~]/.test(secret)) throw new UsageError(`${name} holds a space or an invisible character. Paste it again`);
    return secret;
  }

  async one(name: Asked, message: string, choices: Choice[], suggestion = ''): Promise<string> {
    return this.#ask(name, suggestion, (present) =>
      prompts.select({ message, options: shown(choices), initialValue: valuesOf(present, choices)[0], maxItems: ROWS }),
    );
  }

  async several(name: Asked, message: string, choices: Choice[], suggestion = ''): Promise<string> {
    return this.#ask(name, suggestion, async (present) => {
      const initialValues = valuesOf(present, choices);
      const picked = await prompts.autocompleteMultiselect({
        message,
        initialValues,
        options: shown(choices),
        maxItems: ROWS,
      });
      return typeof picked === 'symbol' ? picked : picked.join(', ');
    });
  }

  /** `otherwise` is the default, and the answer when there is nobody to ask. */
  async agrees(question: string, otherwise: boolean): Promise<boolean> {
    if (!this.#isAttended) return otherwise;
    return unlessCancelled<boolean>(await prompts.confirm({ message: printable(question), initialValue: otherwise }));
  }

  /** Asks a group of questions again, those that flags answered too, for as long as an answer proves wrong. */
  async insist<T>(questions: () => Promise<T>): Promise<T> {
    this.#group = [];
    try {
      return await questions();
    } catch (error) {
      if (error instanceof Cancelled || !this.#isAttended) throw error;
      prompts.log.error(printable(messageOf(error)));
      for (const name of this.#group) delete this.answers[name];
      return this.insist(questions);
    }
  }

  async #ask(name: Asked, suggestion: string, ask: (present: string) => Promise<string | symbol>): Promise<string> {
    this.#group.push(name);
    if (this.answers[name] === undefined) {
      const present = this.#file[name] || suggestion;
      this.answer(name, this.#isAttended ? unlessCancelled(await ask(present)) : present);
    }
    return this.answers[name] ?? '';
  }
}

function unlessCancelled<T>(answer: T | symbol): T {
  if (typeof answer === 'symbol') throw new Cancelled('Cancelled. Nothing was written.');
  return answer;
}

export function unanswered(name: Asked, way: string): UsageError {
  return new UsageError(`${name} needs an answer, here or by ${ANSWER_FLAGS[name].long}. ${way}`);
}

function shown(choices: Choice[]): { value: string; label: string }[] {
  return choices.map(({ value, label }) => ({ value, label: oneLine(label) }));
}

function valuesOf(present: string, choices: Choice[]): string[] {
  const names = present.split(',').map((name) => name.trim().toLowerCase());
  return choices
    .filter(({ value, aliases = [] }) => [value, ...aliases].some((name) => names.includes(name.toLowerCase())))
    .map(({ value }) => value);
}
