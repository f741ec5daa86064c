import type { App } from './linear/index.ts';
import type { Stage } from './stage.ts';

/** Installs an OAuth app in the workspace, and has the orchestrator use it in place of the owner's key. */
export function useLinearAgent({ linear, owner, configure }: Pick<Stage, 'linear' | 'owner' | 'configure'>): App {
  const app = linear.addApp('Nightshift');
  // As after its installation, so that a ticket can be delegated to it before the first start.
  app.scopes = ['app:assignable', 'app:mentionable', 'read', 'write'];
  configure({
    LINEAR_API_KEY: undefined,
    LINEAR_AGENT_CLIENT_ID: app.clientId,
    LINEAR_AGENT_CLIENT_SECRET: app.clientSecret,
    LO_TIER1: owner.linear.email,
  });
  return app;
}
