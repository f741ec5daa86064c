import { describe, expect, test } from 'vitest';
import { redactAll, redactor } from '../../lib/config/secrets.ts';
import { load } from './load.ts';

const variable = (name: string) => `\${${name}}`;

describe("an agent's environment", () => {
  const shell = { PATH: '/bin', ANTHROPIC_API_KEY: 'stray', CLAUDE_CONFIG_DIR: '/claude', NPM_TOKEN: 'npm', AWS: 'x' };

  test('has neither our credentials nor what is merely exported in the shell', () => {
    const { agentEnv } = load('LINEAR_API_KEY=a\nGITHUB_TOKEN=b\nOTHER=c', { ...shell, GH_TOKEN: 'd' });
    expect(agentEnv).toEqual({ PATH: '/bin', CLAUDE_CONFIG_DIR: '/claude' });
  });

  test('has what LO_AGENT_ENV names, but who pays comes only from the file', () => {
    expect(load('LO_AGENT_ENV=NPM_TOKEN ANTHROPIC_API_KEY', shell).agentEnv).toEqual({
      PATH: '/bin',
      CLAUDE_CONFIG_DIR: '/claude',
      NPM_TOKEN: 'npm',
    });
    expect(load('ANTHROPIC_API_KEY=mine', shell).agentEnv.ANTHROPIC_API_KEY).toBe('mine');
  });

  test.each(['GITHUB_TOKEN', 'GH_TOKEN', 'LINEAR_API_TOKEN'])('cannot be given %s', (name) => {
    expect(() => load(`LO_AGENT_ENV=${name}`)).toThrow(`LO_AGENT_ENV contains ${name}`);
  });
});

describe('.mcp.json', () => {
  const docs = (server: object) => ({ mcpServers: { docs: server } });

  test('expands variables from the file, then the shell, then a default', () => {
    const args = [variable('A'), variable('B'), `--${variable('C:-three')}`];
    const { mcpServers } = load('A=\'say "one"\'', { A: 'no', B: 'two' }, docs({ command: 'serve', args }));
    expect(mcpServers).toEqual({ docs: { command: 'serve', args: ['say "one"', 'two', '--three'] } });
  });

  test.each([
    ['an unset variable', docs({ command: variable('NOWHERE') }), 'NOWHERE} is not set'],
    ['one of our credentials', docs({ command: variable('GITHUB_TOKEN') }), 'a credential that agents may not have'],
    ['a trailing comma', '{"mcpServers": {"key": "hush",}}', 'not valid JSON'],
    ['no "mcpServers"', { docs: {} }, 'with "mcpServers" in it'],
    ['a url without a type', docs({ url: 'https://example.com' }), '"docs" needs a "command"'],
    ['a built-in name', { mcpServers: { linear: { command: 'x' } } }, 'a built-in server'],
  ])('with %s is an error at start', (_name, mcp, problem) => {
    const read = () => load('GITHUB_TOKEN=hush', {}, mcp);
    expect(read).toThrow(problem);
    expect(read).not.toThrow('hush');
  });

  test('its keys are redacted along with every other secret', () => {
    const server = { type: 'http', url: 'https://example.com', headers: { Authorization: 'Bearer gateway-key' } };
    const { secrets } = load('GITHUB_TOKEN=ghp_12345\nANTHROPIC_API_KEY=sk-ant-12\nA_KEY=test', {}, docs(server));
    const said = { text: ['gateway-key ghp_12345 sk-ant-12 test'], count: 1 };
    expect(redactAll(said, redactor(secrets))).toEqual({ text: ['[redacted] [redacted] [redacted] test'], count: 1 });
  });
});
