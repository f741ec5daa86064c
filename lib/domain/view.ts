/** A place in the running app that shows a change. An agent names it; the orchestrator takes the screenshot. */
export interface View {
  path: string;
  caption: string;
  steps?: ViewStep[];
  viewport?: { width: number; height: number };
}

export type ViewStep =
  | { action: 'click'; selector: string }
  | { action: 'fill'; selector: string; value: string }
  | { action: 'wait'; selector: string };
