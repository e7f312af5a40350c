#!/usr/bin/env bash
# run.sh FOLDER SECONDS NAME...: runs FOLDER/fuzz_NAME side by side, from the top of the source tree. FOLDER keeps each
# one's corpus and log, and any input that fails.
set -euo pipefail
folder=$1 seconds=$2
shift 2
seeds=tests/fuzz/seeds

plant() {
    local corpus=$2
    case $1 in
    frame) cp $seeds/stream.txt "$corpus" && head -n 9 $seeds/requests.jsonl >"$corpus/requests" ;;
    request) split -l 1 $seeds/requests.jsonl "$corpus/seed-" ;;
    inp)
        cp $seeds/*.inp tests/data/*.inp docs/examples/*.inp "$corpus"
        gzip -n <tests/data/tank.inp >"$corpus/gzipped"
        iconv -t UTF-16 tests/data/tank.inp >"$corpus/wide"
        ;;
    market)
        cp $seeds/*.mtx $seeds/*.np[yz] $seeds/*.csv "$corpus"
        awk 'BEGIN { print "%%MatrixMarket matrix coordinate real symmetric\n300 300 599\n1 1 2"
            for (i = 2; i <= 300; i++) print i, i, 2 "\n" i, i - 1, -1 }' >"$corpus/chain" # enough for multigrid
        gzip -n <$seeds/array.mtx >"$corpus/gzipped"
        iconv -t UTF-32 $seeds/array.mtx >"$corpus/wide"
        ;;
    esac
}

# With the rig's limits, an allocation of 64 MB is one that was never claimed from the budget.
run() {
    local name=$1 corpus=$folder/corpus/$1 log=$folder/$1.log TIMEFORMAT='processor: %0U s user, %0S s system'
    mkdir -p "$corpus"
    plant "$name" "$corpus"
    # shellcheck disable=SC2086 # the flags are several words
    if { time "$folder/fuzz_$name" -max_total_time="$seconds" -max_len=12000 -malloc_limit_mb=64 -timeout=300 \
        -dict="tests/fuzz/$name.dict" -artifact_prefix="$folder/$name-" ${FUZZ_FLAGS:-} "$corpus"; } >"$log" 2>&1; then
        grep '^Not fuzzed' "$log" || true
        echo "$name: $(grep '^Done' "$log"); $(tail -n 1 "$log")"
    else
        grep -v '^#[0-9]' "$log" | tail -n 80
        echo "$name: FAILED; see $log"
        return 1
    fi
}

export UBSAN_OPTIONS=print_stacktrace=1
runs=()
for name; do
    run "$name" &
    runs+=($!)
done
status=0
for process in "${runs[@]}"; do
    wait "$process" || status=1
done
exit $status
