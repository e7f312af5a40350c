#!/usr/bin/env bash
# run.sh BUILD PYTHON [PYTEST_FLAG...]. For each release in tests/data/released, runs its cgctl and Python package
# against this build's daemon, and its examples with this build's clients.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$1 python=$2
shift 2

has_commit() {
    git cat-file -e "$1^{commit}" 2>/dev/null
}

unpack() {
    local commit=$1 tree=$2
    has_commit "$commit" || GIT_TERMINAL_PROMPT=0 git fetch --quiet origin "$commit" || true
    if ! has_commit "$commit"; then
        echo "The released commit $commit is not here and could not be fetched. Use a clone with the full history." >&2
        exit 1
    fi
    rm -rf "$tree.part"
    mkdir -p "$tree.part"
    git archive "$commit" | tar -x -C "$tree.part"
    mv "$tree.part" "$tree"
}

# test_with PROGRAMS TREE FILE FLAG...: runs the tests with the cgctl in PROGRAMS and the Python package in TREE.
test_with() {
    PATH=$1:$PATH PYTHONPATH=$2/client/python/src:$PWD/tests/python \
        "$python" -m pytest -q -p no:cacheprovider "tests/released/$3" "${@:4}" ||
        [[ $? == 5 && $# -gt 3 ]] # the flags chose none of this file's tests
}

folder=$(mktemp -d)
export CGD_SOCKET=$folder/cgd.sock
unset CGCTL
"$build/cgd" --no-gpu --socket "$CGD_SOCKET" 2>"$folder/log" &
daemon=$!
trap 'kill $daemon || cat "$folder/log"; wait; rm -rf "$folder"' EXIT
until [[ -S $CGD_SOCKET ]]; do
    kill -0 $daemon
    sleep 0.05
done

for file in tests/data/released/*/commit; do
    commit=$(<"$file")
    export RELEASED_TREE=$build/released/$commit RELEASED_DATA=$PWD/${file%/*}
    [[ -d $RELEASED_TREE ]] || unpack "$commit" "$RELEASED_TREE"
    # A later compiler's warnings are no fault of the release.
    make -s -C "$RELEASED_TREE" BUILD=build WARNINGS= SANITIZE= build/cgctl
    echo "Release ${commit:0:7}: its clients with this daemon"
    test_with "$RELEASED_TREE/build" "$RELEASED_TREE" test_released_clients.py "$@"
    echo "Release ${commit:0:7}: its examples with these clients"
    test_with "$build" "$PWD" test_released_examples.py "$@"
done
