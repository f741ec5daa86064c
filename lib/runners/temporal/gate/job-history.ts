// Reads a job's workflow from its history: the reports as they come, and then how it ended.
import type { JobResult } from '../../../jobs/run-job.ts';
import type { Run } from '../../../store/remote-jobs.ts';
import type { Encrypted } from '../encryption.ts';
import type { Envelope, Report } from '../messages.ts';
import { isNotFound, payloadOf, type Server } from '../server.ts';

/** The server answers a long poll within 20 seconds, or 60 if it is set so. */
const LONG_POLL_MS = 70_000;

export type JobEvent =
  | { type: 'started'; envelope: Envelope }
  | { type: 'scheduled' }
  | { type: 'report'; report: Encrypted<Report> }
  | { type: 'result'; result: Encrypted<JobResult> }
  /** Temporal has given the machine up, which by then knows that it may write no more. */
  | { type: 'timed-out' }
  /** It ended in any other way, perhaps without the machine's knowledge. */
  | { type: 'closed' };

export class JobHistory {
  readonly #server: Server;
  readonly #run: Run;
  #nextPageToken: Uint8Array | undefined;

  constructor(server: Server, run: Run) {
    this.#server = server;
    this.#run = run;
  }

  /** The next events. With `waits`, it waits a while for some. Without, `isLast` says that there are no more for now. */
  async next(waits: boolean): Promise<{ events: JobEvent[]; isLast: boolean }> {
    const request = {
      namespace: this.#server.namespace,
      execution: this.#run,
      nextPageToken: this.#nextPageToken,
      waitNewEvent: waits,
    };
    try {
      const page = await this.#server.call(
        ({ workflowService }) => workflowService.getWorkflowExecutionHistory(request),
        waits ? LONG_POLL_MS : undefined,
      );
      this.#nextPageToken = page.nextPageToken;
      const events = (page.history?.events ?? []).flatMap((event): JobEvent[] => {
        const { workflowExecutionStartedEventAttributes: started, workflowExecutionSignaledEventAttributes: signal } =
          event;
        const completed = event.activityTaskCompletedEventAttributes;
        if (started) return [{ type: 'started', envelope: payloadOf(started.input) as Envelope }];
        if (signal?.signalName === 'report') return [{ type: 'report', report: payloadOf(signal.input) ?? '' }];
        if (event.activityTaskScheduledEventAttributes) return [{ type: 'scheduled' }];
        if (completed) return [{ type: 'result', result: payloadOf(completed.result) ?? '' }];
        if (event.activityTaskTimedOutEventAttributes) return [{ type: 'timed-out' }];
        const isClosed = Object.keys(event).some((name) =>
          /^(workflowExecution(Completed|Failed|Canceled|Terminated|TimedOut)|activityTask(Failed|Canceled))Event/.test(
            name,
          ),
        );
        return isClosed ? [{ type: 'closed' }] : [];
      });
      return { events, isLast: page.nextPageToken.length === 0 };
    } catch (error) {
      if (!isNotFound(error)) throw error;
      return { events: [{ type: 'scheduled' }, { type: 'closed' }], isLast: true };
    }
  }
}
