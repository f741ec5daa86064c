// The process that runs beside the app in the sandbox, and passes our browser's connections on to it.
import { Socket } from 'node:net';
import { RELAY_FD, relayToApp } from '../workspace/port-relay.ts';

relayToApp(new Socket({ fd: RELAY_FD }), process.argv[2] ?? '');
