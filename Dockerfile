# docs/running.md says how to use this image.
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && mkdir /packed && npm pack --pack-destination /packed

FROM node:22-bookworm-slim
# tini reaps the workers, which are detached. Add here what your own repository needs to build and test.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends \
    ca-certificates chromium fonts-liberation fonts-noto-color-emoji git git-lfs tini \
  && rm -rf /var/lib/apt/lists/*

# Claude Code comes in the version that the tests run against.
RUN --mount=from=build,source=/packed,target=/packed \
  npm install --global /packed/linear-orchestrator-*.tgz \
  && claude=$(node -p "require('$(npm root --global)/linear-orchestrator/package.json').devDependencies['@anthropic-ai/claude-code']") \
  && npm install --global "@anthropic-ai/claude-code@$claude" \
  && npm cache clean --force
# Only for several machines, since Temporal's packages take 280 MB.
ARG WITH_TEMPORAL=0
RUN if [ "$WITH_TEMPORAL" = 1 ]; then \
    npm ci --ignore-scripts --prefix "$(npm root --global)/linear-orchestrator/lib/runners/temporal" \
    && npm cache clean --force; \
  fi
COPY --chmod=755 docker/run-gate docker/check-health /usr/local/bin/

# On Linux, the .env can be read only by the uid that owns it on the host.
ARG UID=1000
RUN usermod --non-unique --uid "$UID" node \
  && install --directory --owner node --group node /state /home/node/.claude /home/node/.config
USER node
WORKDIR /home/node
ENV LO_STATE_DIR=/state LO_WEB_HOST=0.0.0.0 CLAUDE_CONFIG_DIR=/home/node/.claude
VOLUME /state /home/node/.claude
EXPOSE 8787

HEALTHCHECK --interval=60s --timeout=30s --start-period=5m CMD ["check-health"]
ENTRYPOINT ["tini", "--"]
CMD ["run-gate"]
