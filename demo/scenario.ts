import type { Script } from './model/index.ts';
import type { Teammate } from './run-gate.ts';
import type { Stage } from './stage.ts';

export interface ScenarioOptions {
  dir: string;
  claude: string;
  isLive: boolean;
  /** Slows a script down when people are watching. */
  paced(script: Script): Script;
}

/** What a demo is about: the sample shop, or the user's own repository. */
export interface Scenario {
  stage: Stage;
  /** Not called with --serve. `signalled` settles on Ctrl-C. */
  play(runGate: (teammate?: Teammate) => Promise<number>, signalled: Promise<unknown>): Promise<void>;
  summarize?(): Promise<{ text: string; hasFailed: boolean }>;
  /** True if the stage's folder holds work for the user, and must not be removed. */
  keepWork?(): boolean;
}
