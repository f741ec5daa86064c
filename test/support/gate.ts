/** What a gate works with, around services that a test has put together for each repository. */
export function gateOver(...repositories) {
  const [{ config, store, runner, redact }] = repositories;
  return {
    config: { ...config, repositories: repositories.map((one) => one.config) },
    store,
    runner,
    redact,
    repositories,
  };
}
