// The process that `start` leaves behind. Its setup comes on standard input, where no other process can read it.
import { json } from 'node:stream/consumers';
import { layoutOf } from '../config/layout.ts';
import { useNetwork } from '../config/use-network.ts';
import { messageOf } from '../domain/errors.ts';
import { logTo } from '../loop/log.ts';
import type { GateSetup } from '../runners/setup.ts';
import { runGate } from './run-gate.ts';

const setup = (await json(process.stdin)) as GateSetup;
useNetwork(setup.config.network);
process.on('uncaughtExceptionMonitor', (error) => {
  logTo(layoutOf(setup.config.stateDir).log)(`the gate ended: ${messageOf(error)}`);
});
await runGate(setup);
process.exit();
