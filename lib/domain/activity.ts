/** One thing that happened in a job. `lane` names the subagent that did it; the job's own agent has none. */
export type Activity = { lane?: string } & (
  | { type: 'step'; text: string }
  | { type: 'message'; text: string }
  | { type: 'tool'; id: string; name: string; summary: string }
  | { type: 'tool-result'; id: string; text: string; isError: boolean }
  | { type: 'picture'; file: string; caption: string }
  /** `isApiError` says that Claude's API failed, or could not be reached. */
  | { type: 'warning'; text: string; isApiError?: true }
);
