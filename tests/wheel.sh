#!/usr/bin/env bash
# wheel.sh WHEEL VENV: installs the wheel and uses it as a newcomer would. VENV has the packages of the Python tests.
set -euo pipefail
wheel=$(realpath "$1")
tools=$(realpath "$2")
root=$(realpath "$(dirname "$0")/..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
    echo "wheel: $1" >&2
    exit 1
}

(($(stat --format=%s "$wheel") < 30000000)) || fail 'it is over 30 MB'
"$tools/bin/python" -m venv --without-pip venv
"$tools/bin/pip" --python venv/bin/python install -q --no-index --no-deps "$wheel"
site=$(echo "$folder"/venv/lib/python*/site-packages)
echo "$tools"/lib/python*/site-packages >"$site/tools.pth"
engine=$site/cgd_engine

newest() {
    objdump -T "$engine"/{bin,lib}/* | grep -F '*UND*' | grep -o "$1_[0-9.]*" | cat - <(echo "$1_$2") | sort -V | tail -1
}
[[ $(newest GLIBC 2.28) == GLIBC_2.28 ]] || fail "it needs $(newest GLIBC 2.28)"
[[ $(newest GLIBCXX 3.4.24) == GLIBCXX_3.4.24 ]] || fail "it needs $(newest GLIBCXX 3.4.24)"
if ldd "$engine"/bin/* | grep '=>' | grep -v "$engine" | grep -vE 'lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\+\+)\.so'; then
    fail 'it loads those libraries from the system'
fi

# With no PATH to the commands, and no daemon but the one that the package starts.
run() {
    env -i PATH=/usr/bin:/bin HOME="$folder" TMPDIR="$folder" SLURM_JOB_ID=apart "$@"
}
run venv/bin/python -c "
import cgd, os, signal
town = cgd.Network('$root/docs/examples/town.inp')
try:
    assert town.solve().converged
    assert town.batch({'demand_multiplier': [0.8, 1.0, 1.2]}).converged
    assert cgd.default_client.info()['device']['available']
finally:
    os.kill(cgd.default_client.info()['pid'], signal.SIGTERM)
"
run venv/bin/cgd --version >/dev/null
run venv/bin/cgctl --help >/dev/null

# The wheel's direct method is another library's, so the matrices' tests are run with it.
PATH=$folder/venv/bin:$PATH venv/bin/python -m pytest -q -p no:cacheprovider "$root/tests/python/test_matrix.py"
