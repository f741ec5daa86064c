import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { packageRoot } from '../../lib/config/package-root.ts';
import { scratch } from '../support/scratch.ts';

/** An expression with which another Node process can load one of our modules. */
export function bundled(module: string) {
  const outfile = join(scratch(), 'module.cjs');
  buildSync({ entryPoints: [join(packageRoot, module)], outfile, bundle: true, platform: 'node', logLevel: 'error' });
  return `require(${JSON.stringify(outfile)})`;
}
