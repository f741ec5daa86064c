#!/usr/bin/env bash
# Installs the packed tarball and the git URL of HEAD outside the checkout, and plays the demo's night from each.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A stranger's PATH: Node.js and the system's programs, but no claude, so that the demo has to fetch one.
mkdir bin
ln -s /usr/bin/* bin
for program in /bin/* $(command -v node npm npx git); do
  [[ $program == /bin/* && -e bin/${program##*/} ]] || ln -sf "$program" bin
done
rm -f bin/claude

# Of this shell, only what npm needs in order to reach its registry.
stranger=(PATH="$work/bin" npm_config_prefer_offline=true)
for key in userconfig cache registry; do stranger+=("npm_config_$key=$(npm config get "$key")"); done
for name in NODE_EXTRA_CA_CERTS HTTPS_PROXY https_proxy NO_PROXY no_proxy; do
  [[ -z ${!name:-} ]] || stranger+=("$name=${!name}")
done

# The demo ends with `stop`, which lists each pull request with its stage.
play() {
  local name=$1 cli=$2
  mkdir "$name-home"
  env -i "${stranger[@]}" HOME="$work/$name-home" "$cli" demo "${@:3}" | tee "$name.log"
  for expected in 'npx is fetching @anthropic-ai/claude-code' 'Watch it at http://' 'take screenshots' '^  ready '; do
    grep -q "$expected" "$name.log" || { echo "The night from the $name printed no \"$expected\"" >&2; exit 1; }
  done
  if grep -E '^  (draft|parked) ' "$name.log"; then echo "The night from the $name left that unfinished" >&2; exit 1; fi
}

npm pack "$root" --loglevel=error
npm install --global --prefix "$work/global" --prefer-offline --no-audit --no-fund ./linear-orchestrator-*.tgz
if [[ -n $(find "$work/global" -name @temporalio) ]]; then echo "The tarball brings Temporal's packages" >&2; exit 1; fi
# Where there is a server, this night is on machines, and so has to install those packages.
machines=()
if temporal=$(command -v temporal); then ln -sf "$temporal" bin && machines=(--machines 3); fi
play tarball "$work/global/bin/linear-orchestrator" "${machines[@]}"

npm install --prefix "$work/project" --prefer-offline --no-audit --no-fund "git+file://$root#$(git -C "$root" rev-parse HEAD)"
play git-url "$work/project/node_modules/.bin/linear-orchestrator"

echo 'Both installs played the night.'
