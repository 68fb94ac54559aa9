#!/usr/bin/env bash
# Submit a file of jobs/ in client mode, with the environment that pack.sh left in $SCG_PACKED (dist):
#
#   deploy/submit.sh --master yarn -- run s3a://news/in --out s3a://news/out --config conf/cluster.toml
set -euo pipefail
packed=$(cd "${SCG_PACKED:-dist}" && pwd)

options=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do options+=("$1") && shift; done
if [ $# -lt 2 ]; then
  echo "usage: $0 [SPARK-SUBMIT OPTION...] -- JOB [ARGUMENT...]" >&2
  exit 2
fi

export PYSPARK_DRIVER_PYTHON="$packed/environment/bin/python" PYSPARK_PYTHON=./environment/bin/python
# A local master's tasks run beside the driver, where no archive is unpacked.
if [[ " ${options[*]-} " =~ \ --master[\ =]local[\ \[] ]]; then PYSPARK_PYTHON=$PYSPARK_DRIVER_PYTHON; fi
exec "${SPARK_HOME:+$SPARK_HOME/bin/}spark-submit" --archives "$packed/environment.tar.gz#environment" \
  ${options[@]+"${options[@]}"} "$(dirname "$0")/../jobs/$2.py" "${@:3}"
