#!/bin/sh
# Lets run_checks.py find and run a Python file of cases as it does a GstCheck program.
export CUDAVISION_BUILD='@BUILD@'
export PYTHONPATH="$CUDAVISION_BUILD/interop:@BENCHMARKS@${PYTHONPATH:+:$PYTHONPATH}"
exec '@PYTHON@' -B '@SCRIPT@' "$@"
