import type { CliEvent } from './events.ts';

export interface Spend {
  /** Cumulative over resumes. Undefined if the CLI was stopped before it reported a cost. */
  sessionCostUsd: number | undefined;
  /** Of this turn, with its subagents. Input includes cached tokens. */
  tokens: Tokens;
  /** The size of the last request. */
  contextTokens: number;
}

interface Tokens {
  input: number;
  output: number;
}

export class SpendMeter {
  #sessionCostUsd: number | undefined;
  #contextTokens = 0;
  #reported: Tokens[] = [];
  /** Usage of replies that no result has counted yet. Keyed by id, because each block of a reply repeats its usage. */
  #unreported = new Map<string, Tokens>();

  handle(event: CliEvent): void {
    if (event.type === 'assistant' && event.message.usage && !event.error) {
      this.#unreported.set(event.message.id, event.message.usage);
      if (!event.subagent_type) this.#contextTokens = event.message.usage.input;
    }
    // A session that failed to load reports a cost of zero, whatever it has cost.
    if (event.type !== 'result' || event.startup_failure_reason) return;
    this.#sessionCostUsd = event.total_cost_usd ?? this.#sessionCostUsd;
    if (event.model_usage_since_last_result) {
      this.#reported.push(...Object.values(event.model_usage_since_last_result));
      this.#unreported.clear();
    }
  }

  read(): Spend {
    const tokens = { input: 0, output: 0 };
    for (const { input, output } of [...this.#reported, ...this.#unreported.values()]) {
      tokens.input += input;
      tokens.output += output;
    }
    return { sessionCostUsd: this.#sessionCostUsd, tokens, contextTokens: this.#contextTokens };
  }
}
