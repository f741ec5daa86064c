import type { Config } from '../config/config.ts';
import { ServiceError } from '../domain/errors.ts';
import type { World } from '../domain/world.ts';
import { observe, rememberedWorld } from '../loop/observe.ts';
import { type Status, statusOf } from '../loop/status.ts';
import { findGate } from '../store/gate-file.ts';
import type { Store } from '../store/store.ts';
import { servicesFor } from './identify.ts';
import { awaitEarlierGate } from './running-gate.ts';

/** A probe of our own, which writes nothing. */
export async function probeNow(config: Config, store: Store): Promise<World> {
  return (await observe(await servicesFor(config, store))).world;
}

/** The running gate's world, which costs no request. With no gate, a probe of our own. */
export async function currentWorld(config: Config, store: Store): Promise<World> {
  await awaitEarlierGate(store);
  const remembered = await rememberedWorld(config, store);
  if (remembered && findGate(store)) return remembered;
  try {
    return await probeNow(config, store);
  } catch (error) {
    if (remembered && error instanceof ServiceError) return { ...remembered, unreadable: error.message };
    throw error;
  }
}

export async function currentStatus(config: Config, store: Store): Promise<Status> {
  return statusOf(config, store, await currentWorld(config, store));
}
