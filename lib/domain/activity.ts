/** One thing that happened in a job. `lane` names the subagent that did it; the job's own agent has none. */
export type Activity = { lane?: string } & (
  | { type: 'step'; text: string }
  | { type: 'message'; text: string }
  | { type: 'tool'; id: string; name: string; summary: string }
  | { type: 'tool-result'; id: string; text: string; isError: boolean }
  | { type: 'picture'; file: string; caption: string }
  | { type: 'warning'; text: string }
);

export function describeActivity(activity: Activity): string {
  const lane = activity.lane ? `[${activity.lane}] ` : '';
  switch (activity.type) {
    case 'step':
    case 'message':
      return lane + activity.text;
    case 'tool':
      return `${lane}${activity.name}: ${activity.summary}`;
    case 'tool-result':
      return `${lane}${activity.isError ? 'failed' : 'result'}: ${activity.text}`;
    case 'picture':
      return `${lane}picture: ${activity.caption}`;
    case 'warning':
      return `${lane}warning: ${activity.text}`;
  }
}
