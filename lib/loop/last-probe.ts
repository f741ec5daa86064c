import type { Policy } from '../domain/world.ts';
import { fact } from '../store/facts.ts';

/** What the gate leaves after each probe, so that other commands can show its world without a request. */
export const lastProbe = fact<{ at: number; pid: number; policy: Policy; unreadable: string | null }>('last-probe');

/** Where one of the running gate's listeners is, or why it could not start. */
type Served = { url: string } | { problem: string };

export const liveView = fact<Served>('live-view');
export const webhooks = fact<Served>('webhooks');
