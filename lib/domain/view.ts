/** A place in the running app that shows a change. An agent names it; the orchestrator takes the screenshot. */
export interface View {
  path: string;
  caption: string;
  steps?: ViewStep[];
  viewport?: { width: number; height: number };
  /** The browser says that its user prefers a dark colour scheme. */
  dark?: boolean;
  /** For an API: this is sent to `path`, and the response is shown in place of a screenshot. */
  request?: ViewRequest;
}

export interface ViewRequest {
  method: string;
  headers?: Record<string, string>;
  body?: string;
  /** What the changed app answers with. Without it, a wrong path or a missing login would pass for evidence. */
  status: number;
}

export type ViewStep =
  | { action: 'click'; selector: string }
  | { action: 'fill'; selector: string; value: string }
  | { action: 'wait'; selector: string };
