import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** The folder that holds SKILL.md, found the same way from the sources and from the bundle in dist/. */
export const packageRoot: string = dirname(createRequire(import.meta.url).resolve('linear-orchestrator/package.json'));
