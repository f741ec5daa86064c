import { redactAll, redactor } from '../config/secrets.ts';
import type { TrialJob } from '../domain/job.ts';
import type { Concern, Proof, ScanHit } from '../domain/proof.ts';
import type { Trial } from '../domain/trial.ts';
import type { Worktree } from '../workspace/worktree.ts';
import { checkCommandOf } from './check-command.ts';
import { type CheckContext, proveCommit } from './checks.ts';
import { findConcerns } from './concerns.ts';
import { maskCredentials } from './credentials.ts';
import { runTrial } from './run-trial.ts';
import { scanUnpushed } from './scan.ts';

/** What the orchestrator finds out for itself about an agent's commits. No credential is in what it returns. */
export class Prover {
  readonly #context: CheckContext;
  readonly #secrets: () => string[];

  /** `secrets` gives the values that we hold just now. */
  constructor(context: CheckContext, secrets: () => string[]) {
    this.#context = context;
    this.#secrets = secrets;
  }

  scan(worktree: Worktree): Promise<ScanHit[]> {
    return scanUnpushed(worktree, {
      secrets: this.#secrets(),
      privateFiles: this.#context.config.settings.LO_COPY_FILES,
    });
  }

  /** Null if no check is run. */
  checkCommand(worktree: Worktree): Promise<string | null> {
    return checkCommandOf(worktree, this.#context.config.settings.LO_CHECK_COMMAND);
  }

  async prove(worktree: Worktree, commit: string, isRetry = false): Promise<Proof> {
    return maskCredentials(
      redactAll(await proveCommit(this.#context, worktree, commit, isRetry), redactor(this.#secrets())),
    );
  }

  async tryTogether(worktree: Worktree, job: TrialJob): Promise<Trial> {
    return maskCredentials(redactAll(await runTrial(this.#context, worktree, job), redactor(this.#secrets())));
  }

  /** `pushes` are the branch's earlier commits. A later one may have undone any of them, so each is compared. */
  async findConcerns(worktree: Worktree, commit: string, pushes: string[]): Promise<Concern[]> {
    const command = await this.checkCommand(worktree);
    const earlier = [...new Set(pushes)].filter((push) => push !== commit);
    const found: Concern[] = [];
    for (let length = Math.min(1, earlier.length); length <= earlier.length; length++) {
      found.push(...(await findConcerns(worktree, commit, { command, earlier: earlier.slice(0, length) })));
    }
    return [...new Map(found.map((concern) => [concern.id, concern])).values()];
  }
}
