import type { Activity } from '../domain/activity.ts';
import type { CliEvent } from './events.ts';

/** Enough to follow along. The whole text is in the session's transcript. */
const MAX_TEXT_CHARS = 4000;
/** The inputs that say best what a call does, most telling first. */
const TELLING_INPUTS = [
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

/** What a person who watches the job should see of an event. */
export function activitiesOf(event: CliEvent): Activity[] {
  if (event.type === 'api_retry') {
    return [{ type: 'warning', text: `The model's API failed (${event.error_status ?? 'no answer'})` }];
  }
  if (event.type !== 'assistant' && event.type !== 'user') return [];
  const lane = event.subagent_type ? { lane: event.subagent_type } : {};
  const isFailure = event.type === 'assistant' && event.error !== undefined;
  return event.message.content.map((block): Activity => {
    switch (block.type) {
      case 'text':
        return { ...lane, type: isFailure ? 'warning' : 'message', text: cut(block.text) };
      case 'tool_use':
        return { ...lane, type: 'tool', id: block.id, name: block.name, summary: cut(summarise(block.input)) };
      default:
        return {
          ...lane,
          type: 'tool-result',
          id: block.tool_use_id,
          text: cut(block.content),
          isError: block.is_error,
        };
    }
  });
}

function summarise(input: Record<string, unknown>): string {
  return TELLING_INPUTS.map((name) => input[name]).find((value) => typeof value === 'string') ?? JSON.stringify(input);
}

/** Drops the word that the cut falls in: half a secret would get past a redaction that looks for the whole. */
export function cut(text: string): string {
  if (text.length <= MAX_TEXT_CHARS) return text;
  const kept = text.slice(0, MAX_TEXT_CHARS).replace(/(?<!\S)\S*$/, '');
  return `${kept}… (${text.length - kept.length} more characters)`;
}
