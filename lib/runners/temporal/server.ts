// The connection to Temporal's server, for the gate and for a machine.
import type { Client, TLSConfig } from '@temporalio/client';
import type { Config } from '../../config/config.ts';
import { readText } from '../../config/env-file.ts';
import { messageOf } from '../../domain/errors.ts';
import { oneLine } from '../../text/format.ts';
import { sdk } from './sdk.ts';

const TIMEOUT_MS = 10_000;
/** By default gRPC waits up to two minutes before it tries a server again. */
const RECONNECT = { 'grpc.initial_reconnect_backoff_ms': 250, 'grpc.max_reconnect_backoff_ms': 1_000 };

export function connectionOptions({ settings, credentials }: Config): {
  address?: string;
  tls?: TLSConfig;
  apiKey?: string;
} {
  const { LO_TEMPORAL_CA_FILE: ca, LO_TEMPORAL_CERT_FILE: crt, LO_TEMPORAL_KEY_FILE: key } = settings;
  const read = (file: string): Buffer => Buffer.from(readText(file));
  const tls: TLSConfig = {
    ...(ca && { serverRootCACertificate: read(ca) }),
    ...(crt && key && { clientCertPair: { crt: read(crt), key: read(key) } }),
  };
  const isEncrypted = settings.LO_TEMPORAL_TLS || ca || crt || credentials.temporal;
  return { address: settings.LO_TEMPORAL_ADDRESS, apiKey: credentials.temporal, tls: isEncrypted ? tls : undefined };
}

export class Server {
  readonly namespace: string;
  readonly #config: Config;
  #client: Client | undefined;

  /** Makes no request, and loads nothing. */
  constructor(config: Config) {
    this.#config = config;
    this.namespace = config.settings.LO_TEMPORAL_NAMESPACE;
  }

  /** One try with a time limit. Every caller is a loop that tries again. */
  async call<T>(work: (client: Client) => Promise<T>, timeoutMs = TIMEOUT_MS): Promise<T> {
    const { Client, Connection } = sdk('client');
    this.#client ??= new Client({
      namespace: this.namespace,
      connection: Connection.lazy({ ...connectionOptions(this.#config), channelArgs: RECONNECT, interceptors: [] }),
    });
    const client = this.#client;
    return client.connection.withDeadline(Date.now() + timeoutMs, () => work(client));
  }

  /** It stays the same while the cause does, so that the log has it once. */
  describeFailure(error: unknown): string {
    const { LO_TEMPORAL_ADDRESS: address } = this.#config.settings;
    const cause = (error as { cause?: unknown }).cause ?? error;
    const { code } = cause as { code?: unknown };
    if (code === UNAUTHENTICATED || code === PERMISSION_DENIED)
      return `Temporal: ${address} refuses us. Check TEMPORAL_API_KEY and the certificate`;
    if (/namespace.* not found/i.test(messageOf(cause)))
      return `Temporal: ${address} has no namespace "${this.namespace}"`;
    return typeof code === 'number'
      ? `Temporal: no answer from ${address}`
      : `Temporal: ${oneLine(messageOf(error), 400)}`;
  }
}

// gRPC's status codes.
const NOT_FOUND = 5;
const PERMISSION_DENIED = 7;
const UNAUTHENTICATED = 16;

/** The workflow or the activity is over, or never was. A missing namespace has the same code, and says nothing of either. */
export function isNotFound(error: unknown): boolean {
  const { name, code } = error as { name?: string; code?: unknown };
  if (/namespace.* not found/i.test(messageOf(error))) return false;
  return code === NOT_FOUND || name === 'WorkflowNotFoundError' || name === 'ActivityNotFoundError';
}

/** Undefined for what is not found. */
export function unlessNotFound(error: unknown): undefined {
  if (!isNotFound(error)) throw error;
}

/** The value that a workflow, a signal or a heartbeat was given. */
export function payloadOf<T>(given: { payloads?: object[] | null } | null | undefined): T | undefined {
  const [payload] = given?.payloads ?? [];
  return payload && sdk('client').defaultPayloadConverter.fromPayload<T>(payload);
}
