import type { Hono } from 'hono';
import { messageOf } from '../domain/errors.ts';
import type { Log } from '../loop/log.ts';
import type { Services } from '../loop/services.ts';
import { liveView, webhooks } from '../store/facts.ts';
import { webApp } from './app.ts';
import { type Listener, listen } from './listen.ts';
import { webhookApp } from './webhooks.ts';

export interface Servers {
  /** Tells the store where they are, for `status` and `open`. */
  announce(): void;
  close(): void;
}

type Outcome = Listener | { problem: string } | undefined;

/** Starts the gate's two listeners. One that cannot start is reported, and the loop runs without it. */
export async function serve(services: Services, wake: () => void, log: Log): Promise<Servers> {
  const { config, store } = services;

  async function start(name: string, setting: 'LO_WEB_PORT' | 'LO_WEBHOOK_PORT', app: Hono): Promise<Outcome> {
    const port = config.settings[setting];
    if (port === 'off') return undefined;
    const outcome = await listen({ host: config.settings.LO_WEB_HOST, port, setting }, app).catch((error) => ({
      problem: `The ${name} is off: ${messageOf(error)}.`,
    }));
    log('url' in outcome ? `the ${name} is at ${outcome.url}` : outcome.problem);
    return outcome;
  }

  const view = await start('live view', 'LO_WEB_PORT', webApp(services));
  const hooks = await start('webhook listener', 'LO_WEBHOOK_PORT', webhookApp(config.credentials, wake));
  const announce = (): void => {
    liveView.write(store, view && 'url' in view ? { url: view.url } : view);
    webhooks.write(store, hooks && 'url' in hooks ? { url: hooks.url } : hooks);
  };
  announce();
  return {
    announce,
    close() {
      for (const one of [view, hooks]) if (one && 'close' in one) one.close();
    },
  };
}
