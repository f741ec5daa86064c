/** No model can be called. Once `until` has passed, one job tries, and lifts the pause if it gets an answer. */
export interface Pause {
  cause: 'usage' | 'extra-usage' | 'login' | 'credit' | 'spend-limit' | 'organisation' | 'access' | 'model';
  /** For the cause `model`: the setting to correct, and its value. */
  model?: { setting: string; name: string };
  since: number;
  until: number;
}
