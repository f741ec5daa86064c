/** Turns a shell command that runs an agent's code in `cwd` into one that runs it as confined as the agent is. */
export type Confine = (command: string, cwd: string) => Promise<string>;

export const unconfined: Confine = async (command) => command;
