export const SCOPES = ['*', 'read', 'issues:write', 'projects:write'] as const;

/** What an MCP token may do. */
export type Scope = (typeof SCOPES)[number];
