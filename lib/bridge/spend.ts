import type { CliEvent } from './events.ts';

export interface Spend {
  /** Of this turn, with its subagents. */
  costUsd: number;
  /** The CLI's running total for the session, up to which its cost has been counted. */
  sessionCostUsd: number;
  /** Of this turn. Input includes cached tokens. A turn that ends without a result lacks most of its output. */
  tokens: Tokens;
  /** The size of the last request. */
  contextTokens: number;
}

interface Tokens {
  input: number;
  output: number;
}

/** Follows the CLI's running total, which it tells when asked and in each result. A killed turn has no result. */
export class SpendMeter {
  /** The total from which this turn's cost is counted. */
  #startUsd: number;
  #totalUsd: number;
  #hasTotal = false;
  #contextTokens = 0;
  #reported: Tokens[] = [];
  /** Usage of replies that no result has counted yet. Keyed by id, because each block of a reply repeats its usage. */
  #unreported = new Map<string, Tokens>();

  /** `countedUsd` is the `sessionCostUsd` of the session's last turn. */
  constructor(countedUsd: number) {
    this.#startUsd = countedUsd;
    this.#totalUsd = countedUsd;
  }

  handle(event: CliEvent): void {
    if (event.type === 'control_response') this.#readRounded(event.response.response.text);
    if (event.type === 'assistant' && event.message.usage && !event.error) {
      this.#unreported.set(event.message.id, event.message.usage);
      if (!event.subagent_type) this.#contextTokens = event.message.usage.input;
    }
    // A session that failed to load reports a cost of zero, whatever it has cost.
    if (event.type !== 'result' || event.startup_failure_reason) return;
    this.#totalUsd = event.total_cost_usd ?? this.#totalUsd;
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
    const costUsd = Math.max(0, this.#totalUsd - this.#startUsd);
    return { costUsd, sessionCostUsd: this.#totalUsd, tokens, contextTokens: this.#contextTokens };
  }

  /** The answer to `costRequest` is text, which starts like "Estimated cost: $0.80". */
  #readRounded(text: string): void {
    const [, amount, decimals = ''] = /^[^\n$]*\$(\d+\.(\d{1,8}))/.exec(text) ?? [];
    if (!amount) return;
    if (this.#totalUsd.toFixed(decimals.length) !== amount) this.#totalUsd = Number(amount);
    // The first answer comes before any reply. It is lower if the CLI has forgotten a turn that got SIGKILL.
    if (!this.#hasTotal) this.#startUsd = Math.min(this.#startUsd, this.#totalUsd);
    this.#hasTotal = true;
  }
}
