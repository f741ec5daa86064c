import type { Activity } from '../domain/activity.ts';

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
      return `${lane}screenshot: ${activity.caption}`;
    case 'warning':
      return `${lane}warning: ${activity.text}`;
  }
}
