import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { packageRoot } from '../lib/config/package-root.ts';

/** The file that a service's official schema is built from. The build copies it out of the service's package. */
export function schemaSource(service: 'github' | 'linear'): string {
  return gunzipSync(readFileSync(join(packageRoot, 'dist', `${service}-schema.gz`))).toString();
}
