# shellcheck shell=sh disable=SC2034
# What the launcher and the scripts here share. Each sets root before it reads this.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# The install folder may be read-only, so all that is fetched or made on first use goes here.
cache=${LOCKSTEP_CACHE:-${XDG_CACHE_HOME:-${HOME:-}/.cache}/lockstep}
case $cache in
  /*) ;;
  *) cache=$PWD/$cache ;;
esac
export LOCKSTEP_CACHE="$cache"

# A clone has sources, and runs what was built from them. A release has only the jars.
if [ -f "${root:?}/libexec/build" ]; then
  clone=yes
  target=$root/jobs/cli/target
  classpath=$target/lockstep-cli.jar:$target/lib/*
else
  clone=
  target=$root/lib
  classpath=$target/*
fi

fail() {
  echo "error: $1" >&2
  exit 2
}

require_java() {
  version=$("$java" -version 2>&1 | sed -n 's/.* version "\(1\.\)\{0,1\}\([0-9][0-9]*\).*/\2/p' | head -n 1)
  [ "${version:-0}" -ge 17 ] ||
    fail "Lockstep needs Java 17 or later${version:+, and $java is Java $version}; install it, or set JAVA_HOME"
}

# Two commands may start together. The link at $1 names the process that is at work, and $1.draft is its own.
take_turn() {
  turn=$1
  waits=0
  misses=0
  until ln -s $$ "$turn" 2>/dev/null; do
    if ! worker=$(readlink "$turn"); then
      misses=$((misses + 1))
      [ "$misses" -lt 10 ] || fail "cannot make a symbolic link in ${turn%/*}"
    elif [ "$worker" = $$ ] || ! kill -0 "$worker" 2>/dev/null; then
      rm -f "$turn" || fail "cannot remove $turn"
    else
      waits=$((waits + 1))
      [ "$waits" != 5 ] || echo "Waiting for process $worker; if that is not Lockstep, delete $turn" >&2
      sleep 1
    fi
  done
  draft=$turn.draft
  rm -rf "$draft"
  trap 'rm -rf "$draft" "$turn"' EXIT
  trap 'exit 130' HUP INT TERM
}
