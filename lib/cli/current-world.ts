import type { GateConfig } from '../config/config.ts';
import { ServiceError } from '../domain/errors.ts';
import type { World } from '../domain/world.ts';
import { observe, rememberedWorlds } from '../loop/observe.ts';
import { type Status, statusOf } from '../loop/status.ts';
import { findGate } from '../store/gate-file.ts';
import type { Store } from '../store/store.ts';
import { servicesFor } from './identify.ts';
import { awaitEarlierGate } from './running-gate.ts';

/** A probe of our own, which writes nothing. */
export async function probeNow(config: GateConfig, store: Store): Promise<World[]> {
  return (await observe(await servicesFor(config, store))).worlds;
}

/** The running gate's worlds, which cost no request. With no gate, a probe of our own. */
export async function currentWorlds(config: GateConfig, store: Store): Promise<World[]> {
  await awaitEarlierGate(store);
  const remembered = await rememberedWorlds(config, store);
  if (remembered && findGate(store)) return remembered;
  try {
    return await probeNow(config, store);
  } catch (error) {
    if (remembered && error instanceof ServiceError)
      return remembered.map((world) => ({ ...world, unreadable: error.message }));
    throw error;
  }
}

export async function currentStatus(config: GateConfig, store: Store): Promise<Status> {
  return statusOf(config, store, await currentWorlds(config, store));
}
