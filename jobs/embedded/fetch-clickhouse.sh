#!/bin/sh
# Fetches the embedded ClickHouse engine, which its makers publish on npm, as .chdb/libchdb.so.
# Lockstep works against a server without it, so a failure here is only a warning.
set -eu

version=26.7.3-stable.1
folder=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)/.chdb

if [ -f "$folder/libchdb.so" ] && [ "$(cat "$folder/version" 2>/dev/null)" = "$version" ]; then
  exit 0
fi

give_up() {
  mkdir -p "$folder"
  echo "$1" >"$folder/missing"
  echo "warning: no embedded ClickHouse: $1" >&2
  exit 0
}

case $(uname -sm) in
  'Linux x86_64') package=@chdb/lib-linux-x64-gnu ;;
  'Linux aarch64') package=@chdb/lib-linux-arm64-gnu ;;
  'Darwin x86_64') package=@chdb/lib-darwin-x64 ;;
  'Darwin arm64') package=@chdb/lib-darwin-arm64 ;;
  *) give_up "there is no package for $(uname -sm)" ;;
esac

command -v npm >/dev/null || give_up "npm is not installed; install it, then run $0"
rm -rf "$folder"
npm install --prefix "$folder" --no-save --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error \
  "$package@$version" >&2 || give_up "npm could not fetch $package@$version; to try again, run $0"
mv "$folder/node_modules/$package/libchdb.so" "$folder/libchdb.so"
rm -rf "$folder/node_modules"
echo "$version" >"$folder/version"
