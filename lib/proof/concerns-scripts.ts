import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Git } from '../workspace/git.ts';
import { changedLines, type Finding, meaningfulLines, readBlobs, scriptsIn } from './concerns-diff.ts';
import { parseTests } from './concerns-parse.ts';
import { mayHoldTests } from './test-files.ts';

/** Each costs a call of git, and a real check reaches a handful. */
const MAX_FILES = 60;

const PACKAGE_RUNNER = /^(npm|pnpm|yarn|bun|composer|npm-run-all|run-[sp]|concurrently|turbo)$/;
const INTERPRETER = /^(node|tsx|ts-node|bun|deno|zx|python[\d.]*|ruby|php|perl|bash|sh|zsh|source|\.)$/;
/** Words that come before the program that is really run. */
const PREFIX = /^(\w+=.*|-.*|\d+|if|then|else|do|!|exec|env|time|timeout|npx|cross-env|c8|nyc|uv|poetry|bundle|run)$/;
const FOLDER_FLAG = /^(--prefix|--cwd|--dir|--directory|-C)$/;
const TASK_FILES: Record<string, string[]> = {
  make: ['GNUmakefile', 'Makefile', 'makefile'],
  just: ['justfile', 'Justfile'],
  rake: ['Rakefile'],
  task: ['Taskfile.yml', 'Taskfile.yaml'],
};

export async function scriptFindings(git: Git, from: string, to: string, command: string): Promise<Finding[]> {
  const [before, after] = [new CheckScripts(git, from), new CheckScripts(git, to)];
  await Promise.all([before.follow(command, '.'), after.follow(command, '.')]);
  return [...new Set([...before.lines.keys(), ...after.lines.keys()])].flatMap((path): Finding[] => {
    const linesIn = ({ lines }: CheckScripts): string[] => lines.get(path) ?? [];
    const items = changedLines(linesIn(before), linesIn(after));
    const names = path.endsWith('.json') ? new Set(items.map((item) => item.slice(1, item.indexOf(': ')))) : [];
    return items.length > 0 ? [{ kind: 'script', path, items, detail: [...names].join(', ') }] : [];
  });
}

/** The scripts that a shell command reaches in one commit. It reads words, and expands no variable. */
class CheckScripts {
  /** The lines of each file that are part of the check. */
  readonly lines = new Map<string, string[]>();
  readonly #texts = new Map<string, string | undefined>();
  readonly #followed = new Set<string>();
  readonly #git: Git;
  readonly #commit: string;

  constructor(git: Git, commit: string) {
    this.#git = git;
    this.#commit = commit;
  }

  async follow(script: string, startDir: string): Promise<void> {
    let dir = startDir;
    const plain = script.replace(/\\\n|["']/g, ' ').replace(/\$[({]MAKE[)}]/g, 'make');
    for (const command of plain.split(/[\n;&|()]+/)) {
      const words = command
        .trim()
        .replace(/^[@-]+/, '')
        .split(/\s+/);
      const [program = '', ...args] = words.slice(words.findIndex((word) => !PREFIX.test(word)));
      const flag = args.findIndex((word) => FOLDER_FLAG.test(word));
      const where = posix.join(dir, flag < 0 ? '.' : (args[flag + 1] ?? '.'));
      if (program === 'cd' && !args[0]?.includes('$')) dir = posix.join(dir, args[0] ?? '.');
      if (PACKAGE_RUNNER.test(program) || args.includes('--run')) await this.#followPackage(program, args, where);
      if (Object.hasOwn(TASK_FILES, program)) await this.#followTasks(program, args, where);
      const files = INTERPRETER.test(program) ? args.filter((word) => /[./]/.test(word) && !word.startsWith('-')) : [];
      for (const file of program.includes('/') ? [program] : files) await this.#followFile(file, dir);
    }
  }

  async #followPackage(program: string, args: string[], dir: string): Promise<void> {
    const path = posix.join(dir, program === 'composer' ? 'composer.json' : 'package.json');
    const scripts = scriptsIn((await this.#read(path)) ?? '');
    const patterns = args
      .map((word) => (word === 't' ? 'test' : word.replace(/^npm:/, '')))
      .filter((word) => /^\w/.test(word));
    const named = [...scripts.keys()].filter((name) => picomatch.isMatch(name, patterns));
    for (const name of named.flatMap((name) => [`pre${name}`, name, `post${name}`])) {
      const script = scripts.get(name);
      if (script === undefined || !this.#isFirstVisit(path, name)) continue;
      this.lines.set(path, [...(this.lines.get(path) ?? []), `${name}: ${script}`].sort());
      await this.follow(script, dir);
    }
  }

  /** The whole file counts, as any variable in it may change a recipe. Only the targets that are run are followed. */
  async #followTasks(program: string, targets: string[], dir: string): Promise<void> {
    for (const path of (TASK_FILES[program] ?? []).map((name) => posix.join(dir, name))) {
      const text = await this.#read(path);
      if (text === undefined) continue;
      const lines = meaningfulLines(text).filter((line) => !/^\w*VERSION *[:?]?=/.test(line));
      this.lines.set(path, lines);
      for (const [, included = ''] of text.matchAll(/^-?include (\S+)/gm)) await this.#followFile(included, dir);
      const rules = [...lines.join('\n').matchAll(/^([\w%/ -][\w%/. -]*):(?!=)(.*)((?:\n[ \t].*)*)/gm)];
      const wanted = new Set(targets.length > 0 ? targets : rules[0]?.[1]?.split(' '));
      for (const target of wanted) {
        for (const [, names = '', needs = '', recipe = ''] of rules) {
          if (!names.split(' ').includes(target) || !this.#isFirstVisit(path, `${target}:${needs}`)) continue;
          for (const need of needs.match(/\S+/g) ?? []) wanted.add(need);
          for (const line of recipe.replaceAll('\\\n', ' ').split('\n')) await this.follow(line, dir);
        }
      }
    }
  }

  async #followFile(name: string, dir: string): Promise<void> {
    const path = posix.join(dir, name);
    const text = await this.#read(path);
    if (text === undefined || !this.#isFirstVisit(path, '')) return;
    const isShell = /\.(ba)?sh$/.test(path) || /^#!.*\b(ba|z)?sh\b/.test(text);
    // Tests that the command names are judged as tests, so that adding one is no concern.
    if (!isShell && mayHoldTests(path) && parseTests(path, text)[0].assertions.length > 0) return;
    this.lines.set(path, meaningfulLines(text));
    if (isShell) await this.follow(meaningfulLines(text).join('\n'), dir);
  }

  #isFirstVisit(path: string, part: string): boolean {
    const key = `${path}\0${part}`;
    return !this.#followed.has(key) && Boolean(this.#followed.add(key));
  }

  async #read(path: string): Promise<string | undefined> {
    const isInRepository = /^[\w.@+/-]+$/.test(path) && !/^\.\.?(\/|$)/.test(path);
    if (isInRepository && !this.#texts.has(path) && this.#texts.size < MAX_FILES) {
      const name = `${this.#commit}:${path}`;
      this.#texts.set(path, (await readBlobs(this.#git, [name])).get(name));
    }
    return this.#texts.get(path);
  }
}
