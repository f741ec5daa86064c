import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type ApiError, post } from './client.ts';
import { Icon, type IconName, Sentence } from './components.tsx';

/** Long enough to read a sentence twice. */
const TOAST_MS = 6_000;

interface Outcome {
  text: string;
  hasFailed: boolean;
}

/** A button that posts to a route, and shows the response in the toast. */
export function Action({ path, icon, label }: { path: string; icon: IconName; label: string }): VNode {
  const [isBusy, setBusy] = useState(false);
  async function act({ detail: clicks }: MouseEvent): Promise<void> {
    // By the second click of a double-click, Pause may have turned into Resume.
    if (isBusy || clicks > 1) return;
    setBusy(true);
    const detail = await post<{ message: string }>(path).then(
      ({ message }): Outcome => ({ text: message, hasFailed: false }),
      (error): Outcome => ({ text: describeFailure(label, error), hasFailed: true }),
    );
    dispatchEvent(new CustomEvent('toast', { detail }));
    setBusy(false);
  }
  return (
    <button type="button" class="button" aria-busy={isBusy} onClick={act} onKeyDown={ignoreHeldEnter}>
      <Icon name={icon} />
      <span>{label}</span>
    </button>
  );
}

function describeFailure(label: string, { status, message }: ApiError): string {
  return status === 0 ? `The gate did not confirm "${label}". It may still happen.` : `"${label}" failed. ${message}`;
}

function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.key === 'Enter' && event.repeat) event.preventDefault();
}

/** The outcome of the last action. A failure stays until it is dismissed. */
export function Toast(): VNode {
  const [outcome, setOutcome] = useState<Outcome | null>(null);
  useEffect(() => {
    const show = (event: Event): void => setOutcome((event as CustomEvent<Outcome>).detail);
    addEventListener('toast', show);
    return () => removeEventListener('toast', show);
  }, []);
  useEffect(() => {
    if (!outcome || outcome.hasFailed) return;
    const timer = setTimeout(() => setOutcome(null), TOAST_MS);
    return () => clearTimeout(timer);
  }, [outcome]);
  return (
    <div class="toast" role="status" data-failed={outcome?.hasFailed}>
      {outcome && <Sentence text={outcome.text} />}
      {outcome?.hasFailed && (
        <button type="button" aria-label="Dismiss" onClick={() => setOutcome(null)}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}
