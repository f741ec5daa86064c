import type { Command } from 'commander';

/** The flags that every command takes. */
export interface Common {
  env?: string;
  json?: boolean;
}

/** Adapts a command's function for Commander: it gets all flags, global ones included, and then its arguments. */
export function action<Options extends Common>(
  handler: (options: Options, ...args: string[]) => Promise<void> | void,
): (this: Command) => Promise<void> | void {
  return function () {
    return handler(this.optsWithGlobals(), ...this.args);
  };
}
