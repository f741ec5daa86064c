// Format 1 had other names for some fields. They are renamed as they are read, and not once by the migration, because a
// gate or a worker that was started before the upgrade may go on writing them.
import type { Job } from '../domain/job.ts';
import type { TicketRecord } from '../domain/world.ts';

// biome-ignore lint/suspicious/noExplicitAny: parsed JSON of either format
type Stored = any;

function upgradeComment({ calls, ...comment }: Stored): Stored {
  return calls === undefined ? comment : { ...comment, hasTrigger: calls };
}

export function upgradeJob(job: Stored): Job {
  return job.note ? { kind: 'desk', comment: upgradeComment(job.note) } : job;
}

export function upgradeRecord({ setbacks, ...record }: Stored): Partial<TicketRecord> {
  return setbacks === undefined ? record : { ...record, interruptions: setbacks };
}

/** Format 1 listed what a fix pass did as free text, which names no finding for sure. It is kept in the report. */
function upgradeChange({ fixed = [], left = [], ...change }: Stored): Stored {
  const lines = [...fixed.map((line: string) => `Fixed: ${line}`), ...left.map((line: string) => `Left: ${line}`)];
  return { ...change, report: [change.report, ...lines].join('\n\n') };
}

/** The saved result of a review (`facts`), a reply (`answers`) or a change (`result`). */
export function upgradeResult({ facts, answers, result, ...rest }: Stored): unknown {
  const upgradeAnswer = ({ note, ...answer }: Stored): Stored =>
    note ? { ...answer, comment: upgradeComment(note) } : answer;
  return {
    ...rest,
    ...(facts && { marker: facts }),
    ...(answers && { answers: answers.map(upgradeAnswer) }),
    ...(result && { result: upgradeChange(result) }),
  };
}
