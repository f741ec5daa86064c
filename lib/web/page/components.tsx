import type { ComponentChildren, VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { withLocalTimes } from './time.ts';
import { type ApiState, Offline } from './use-api.ts';

const ICONS = {
  check: 'M3.5 8.5l3 3 6-7',
  ring: 'M8 4.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7',
  dash: 'M4.5 8h7',
  out: 'M5.5 10.5l5-5M6.5 5.5h4v4',
  plus: 'M8 3.5v9M3.5 8h9',
  pause: 'M6 4v8M10 4v8',
  play: 'M5.5 3.8v8.4l6.5-4.2z',
  retry: 'M12.5 8a4.5 4.5 0 1 1-1.5-3.35M11.5 2.5v2.5h-2.5',
  close: 'M4.5 4.5l7 7M11.5 4.5l-7 7',
  down: 'M8 3.5v9M4.5 9l3.5 3.5 3.5-3.5',
  send: 'M8 12.5v-9M4.5 7l3.5-3.5 3.5 3.5',
  warning: 'M8 2.5l6 10.5h-12zM8 6.5v3M8 11.2v.1',
  step: 'M3.5 8h9M9 4.5l3.5 3.5-3.5 3.5',
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

/** Every external link uses this. Anything but an http or https URL is shown as text. */
export function Link({ to, children }: { to: string | null; children: ComponentChildren }): VNode {
  if (!to || !/^https?:\/\//.test(to)) return <span>{children}</span>;
  return (
    <a href={to} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** Untrusted text. Only inline code and bare URLs are formatted, so a link always shows where it leads. */
export function RichText({ text }: { text: string }): VNode {
  const parts = text.split(/(`[^`\n]+`|https?:\/\/[!#-&*-;=?-~]*[\w/])/);
  const special = (part: string): VNode =>
    part.startsWith('`') ? <code>{part.slice(1, -1)}</code> : <Link to={part}>{part}</Link>;
  return <span class="rich-text">{parts.map((part, index) => (index % 2 === 0 ? part : special(part)))}</span>;
}

/** A sentence from the gate, with its times in the reader's time zone. */
export function Sentence({ text }: { text: string }): VNode {
  return <RichText text={withLocalTimes(text)} />;
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <img src="/page.svg" alt="" />
      <h3>{title}</h3>
      <p>{children}</p>
    </div>
  );
}

/** A problem, and as `children` the button that helps. */
export function Banner(props: { text: string; isFailure?: boolean; children?: ComponentChildren }): VNode {
  const { text, isFailure, children } = props;
  return (
    <div class="banner" role="alert" data-failed={isFailure}>
      <Icon name="warning" />
      <Sentence text={text.replace(/^[a-z]/, (letter) => letter.toUpperCase())} />
      {children}
    </div>
  );
}

/** Shows nothing unless the request has failed. */
export function LoadFailure({ what, of: { error, reload } }: { what: string; of: ApiState<unknown> }): VNode | null {
  const isOffline = useContext(Offline);
  if (!error) return null;
  return (
    <p class="load-failure" role="status">
      <Sentence text={`Could not load ${what}. ${isOffline ? '' : error.message}`} />
      <button type="button" class="button" onClick={reload}>
        <Icon name="retry" />
        Try again
      </button>
    </p>
  );
}

/** Within this distance of its end, a list scrolls to new entries by itself. */
const FOLLOW_PX = 40;

export function isAtEnd(box: HTMLElement): boolean {
  return box.scrollHeight - box.scrollTop - box.clientHeight < FOLLOW_PX;
}
