import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Access, TurnRequest } from '../../bridge/request.ts';
import { layoutOf } from '../../config/layout.ts';
import { packageRoot } from '../../config/package-root.ts';
import type { Scope } from '../../domain/scopes.ts';
import { serveForJob } from '../../roadmap/mcp/for-job.ts';
import { browserMcpServer } from '../../screenshots/browser.ts';
import type { JobContext } from './context.ts';
import { promptText } from './prompts.ts';

const SUBAGENTS = ['setup', 'backend', 'frontend'];

export interface ToolNeeds {
  access: Access;
  hasBrowser: boolean;
  scopes: Scope[];
}

type Tools = Pick<
  TurnRequest<unknown>,
  'access' | 'tools' | 'mcpServers' | 'skillDirs' | 'subagents' | 'readableDirs' | 'denyRead' | 'sandbox'
>;

export interface AgentTools {
  request: Tools;
  /** Shows in the feed the screenshots that the agent's browser has saved since the last call. */
  collectScreenshots(): void;
  close(): Promise<void>;
}

/** What an agent may use, and what it may not. */
export async function openTools(context: JobContext, { access, hasBrowser, scopes }: ToolNeeds): Promise<AgentTools> {
  const { config, planner, journal, tempDir } = context;
  const { settings } = config;
  const outputDir = join(tempDir, 'browser');
  const browser = hasBrowser ? context.browser : null;
  const server = planner && (await serveForJob(planner, scopes));
  const request: Tools = {
    access,
    tools: {
      allowed: settings.LO_ALLOWED_TOOLS,
      disallowed: settings.LO_DISALLOWED_TOOLS,
      permissionMode: settings.LO_PERMISSION_MODE,
    },
    mcpServers: {
      ...config.mcpServers,
      ...(browser && { browser: browserMcpServer({ ...browser, outputDir }) }),
      ...(server && {
        linear: { type: 'http', url: server.url, headers: { Authorization: `Bearer ${server.token}` } },
      }),
    },
    skillDirs: [join(config.home, 'skills.local'), layoutOf(config.stateDir).skills, join(packageRoot, 'agent-skills')],
    subagents: access === 'edit' ? Object.fromEntries(SUBAGENTS.map((name) => [name, subagent(context, name)])) : {},
    readableDirs: [tempDir],
    denyRead: context.privatePaths,
    sandbox: settings.LO_SANDBOX
      ? { denyRead: [], allowRead: [], allowWrite: [tempDir], allowedDomains: settings.LO_SANDBOX_DOMAINS }
      : undefined,
  };
  const shown = new Set<string>();
  return {
    request,
    collectScreenshots() {
      for (const entry of existsSync(outputDir) ? readdirSync(outputDir, { withFileTypes: true }) : []) {
        if (!entry.isFile() || !entry.name.endsWith('.png') || shown.has(entry.name)) continue;
        shown.add(entry.name);
        journal.keepScreenshot(readFileSync(join(outputDir, entry.name)), "The agent's own screenshot");
      }
    },
    close: async () => server?.close(),
  };
}

/** Its prompt's first paragraph tells the author when to use it. */
function subagent({ config }: JobContext, name: string): { description: string; prompt: string } {
  const [description = '', ...prompt] = promptText(config, `subagents/${name}`).split(/\r?\n\r?\n/);
  return { description, prompt: prompt.join('\n\n') };
}
