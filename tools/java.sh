#!/bin/sh
# Run a command with Java, which Spark needs. If there is none, a package manager is asked for it.
#
#     tools/java.sh COMMAND...
#
# Exits with 77, and runs nothing, if Java is not to be had.
set -u
own="$PWD/.venv-jdk"

works() { "${1:+$1/bin/}java" -version >/dev/null 2>&1; }

found() {
  works "${JAVA_HOME:-}" && return
  for JAVA_HOME in "$own/lib/jvm" "$(brew --prefix openjdk@17 2>/dev/null)" ""; do
    works "$JAVA_HOME" || continue
    if [ -n "$JAVA_HOME" ]; then export JAVA_HOME; else unset JAVA_HOME; fi
    return 0
  done
  return 1
}

# One that installs into this folder comes first, since it changes nothing else on the machine.
install() {
  for conda in micromamba mamba conda; do
    command -v $conda >/dev/null || continue
    $conda create -y -q --override-channels -c conda-forge -p "$own" openjdk=17 && return
  done
  command -v brew >/dev/null && brew install openjdk@17 && return
  command -v apt-get >/dev/null || return 1
  [ "$(id -u)" = 0 ] && sudo="" || sudo="sudo -n"
  $sudo apt-get update -qq && for jre in openjdk-17-jre-headless openjdk-21-jre-headless; do
    $sudo apt-get install -y -qq --no-install-recommends $jre && return
  done
}

if ! found; then
  echo "Spark needs Java, and none was found. Asking a package manager for it." >&2
  install >&2
  if ! found; then
    echo "There is no Java. Install 17 (apt install openjdk-17-jre-headless, brew install openjdk@17)." >&2
    exit 77
  fi
fi
exec "$@"
