import type { Activity } from '../domain/activity.ts';
import { isOutage } from './api-failure.ts';
import type { CliEvent } from './events.ts';

/** Enough to follow along. The whole text is in the session's transcript. */
const MAX_TEXT_CHARS = 4000;
/** The tool inputs that best summarise a call, best first. */
const SUMMARY_INPUTS = [
  'command',
  'file_path',
  'pattern',
  'skill',
  'url',
  'query',
  'description',
  'report',
  'answer',
  'summary',
];

/** The entries that an event adds to the job's feed. */
export function activitiesOf(event: CliEvent): Activity[] {
  if (event.type === 'api_retry') {
    return [
      { type: 'warning', text: `The model's API failed (${event.error_status ?? 'no answer'})`, isApiError: true },
    ];
  }
  if (event.type === 'model_fallback') return [{ type: 'warning', text: truncate(event.content) }];
  if (event.type !== 'assistant' && event.type !== 'user') return [];
  const lane = event.subagent_type ? { lane: event.subagent_type } : {};
  const error = event.type === 'assistant' ? event.error : undefined;
  return event.message.content.map((block): Activity => {
    switch (block.type) {
      case 'text':
        if (isOutage(error)) return { ...lane, type: 'warning', text: truncate(block.text), isApiError: true };
        return { ...lane, type: error === undefined ? 'message' : 'warning', text: truncate(block.text) };
      case 'tool_use':
        return { ...lane, type: 'tool', id: block.id, name: block.name, summary: truncate(summarise(block.input)) };
      default:
        return {
          ...lane,
          type: 'tool-result',
          id: block.tool_use_id,
          text: truncate(block.content),
          isError: block.is_error,
        };
    }
  });
}

export function summarise(input: Record<string, unknown>): string {
  return SUMMARY_INPUTS.map((name) => input[name]).find((value) => typeof value === 'string') ?? JSON.stringify(input);
}

/** Truncates between words, because redaction would not recognise half a secret. */
export function truncate(text: string): string {
  if (text.length <= MAX_TEXT_CHARS) return text;
  const kept = text.slice(0, MAX_TEXT_CHARS).replace(/(?<!\S)\S*$/, '');
  return `${kept}… (${text.length - kept.length} more characters)`;
}
