#!/bin/sh
# Usage: client.sh FILE.inp. Prints the lowest pressure, with socat and jq.
jq --raw-input --slurp --compact-output \
    '{jsonrpc: "2.0", id: 1, method: "network.solve", params: {inp: ., report: {fields: []}}}' "$1" |
    socat -t 3600 - "UNIX:${CGD_SOCKET:-$(cgctl address)}" |
    jq --exit-status --raw-output 'if .error then .error.message + "\n" | halt_error
        else .result.summary.lowest_pressure | "\(.value) at \(.node)" end'
