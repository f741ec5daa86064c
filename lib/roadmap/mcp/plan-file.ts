import { messageOf, UsageError } from '../../domain/errors.ts';
import { oneLine } from '../../text/format.ts';
import { invalidPlanError, type PlanInput } from '../plan-input.ts';
import { PLAN_FIELDS } from './plan-tool.ts';
import { strictObject, validate } from './tool.ts';

/** Enough of a line to find the spot. */
const MAX_EXCERPT = 30;

/** Reads a plan file. `createPlan` checks the order of the tasks, and the names that Linear must know. */
export function parsePlan(text: string): PlanInput {
  const checked = validate(strictObject(PLAN_FIELDS), parseJson(text));
  if (checked.problems) throw invalidPlanError(checked.problems);
  return checked.value;
}

function parseJson(text: string): unknown {
  if (text.includes('\0')) throw new UsageError('The plan file looks like UTF-16. Save it as UTF-8.');
  if (!text.trim()) throw new UsageError('The plan file is empty. It needs a "project" and its "phases".');
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`The plan file is not valid JSON: ${describeSyntaxError(text)}`);
  }
}

function describeSyntaxError(text: string): string {
  if (isJsonPrefix(text)) return 'it ends too early. Close every quote, bracket and brace.';
  // JSON.parse gives a position for some mistakes only, so the first bad character is found by binary search.
  let [good, bad] = [0, text.length];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (isJsonPrefix(text.slice(0, middle))) good = middle;
    else bad = middle;
  }
  const lines = text.slice(0, good).split('\n');
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  const excerpt = oneLine(text.slice(good), MAX_EXCERPT);
  return `${place}, at: ${excerpt}\nJSON has no trailing commas or comments, and strings are one line in double quotes.`;
}

/** Whether the text is the start of some valid JSON. */
function isJsonPrefix(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch (error) {
    const message = messageOf(error);
    return (
      message === 'Unexpected end of JSON input' || Number(/JSON at position (\d+)/.exec(message)?.[1]) >= text.length
    );
  }
}
