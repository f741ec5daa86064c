import type { Hono } from 'hono';
import { messageOf } from '../domain/errors.ts';
import type { Log } from '../loop/log.ts';
import type { GateServices } from '../loop/services.ts';
import { liveView, type Served, webhooks } from '../store/facts.ts';
import { webApp } from './app.ts';
import { type Listener, listen } from './listen.ts';
import { webhookApp } from './webhooks.ts';

export interface Servers {
  /** Tells the store where they are, for `status` and `open`. */
  announce(): void;
  close(): void;
}

type Setting = 'LO_WEB_PORT' | 'LO_WEBHOOK_PORT';
type Outcome = Listener | { problem: string } | undefined;

/** Starts the gate's two listeners. One that cannot start is reported, and the loop runs without it. */
export async function serve(services: GateServices, wake: () => void, log: Log): Promise<Servers> {
  const { config, store } = services;
  const { LO_WEB_HOST: host, LO_WEB_PORT, LO_WEBHOOK_PORT } = config.settings;

  async function start(name: string, setting: Setting, app: Hono, last: Served | undefined): Promise<Outcome> {
    const port = config.settings[setting];
    if (port === 'off') return undefined;
    const listenOn = (chosen: number): Promise<Listener> => listen({ host, port: chosen, setting }, app);
    // If any port will do, the last one is tried first, so that an open page or a tunnel finds the new gate.
    const lastPort = last && 'url' in last ? Number(new URL(last.url).port) : 0;
    const mayReuse = port === 0 && lastPort !== LO_WEB_PORT && lastPort !== LO_WEBHOOK_PORT;
    const listening = mayReuse ? listenOn(lastPort).catch(() => listenOn(0)) : listenOn(port);
    const outcome = await listening.catch((error) => ({ problem: `The ${name} is off: ${messageOf(error)}.` }));
    log('url' in outcome ? `the ${name} is at ${outcome.url}` : outcome.problem);
    return outcome;
  }

  const view = await start('live view', 'LO_WEB_PORT', webApp(services), liveView.read(store));
  const receiver = webhookApp(config.repositories, wake);
  const hooks = await start('webhook listener', 'LO_WEBHOOK_PORT', receiver, webhooks.read(store));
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
