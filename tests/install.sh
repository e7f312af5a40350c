#!/usr/bin/env bash
# Installs into a temporary folder, from make and from the package, and uses what was installed. `make test-install`.
set -euo pipefail
build=${1:-build}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
prefix=$folder/prefix units=$folder/prefix/lib/systemd/system

solve_with() {
    local daemon code=0
    "$1/bin/cgd" --no-gpu --socket "$folder/cgd.sock" 2>/dev/null &
    daemon=$!
    until [[ -S $folder/cgd.sock ]]; do kill -0 $daemon && sleep 0.05; done
    (cd / && "$1/bin/cgctl" submit "$1/share/doc/cgd/examples/town.inp" --socket "$folder/cgd.sock") >"$folder/out" || code=$?
    kill $daemon && wait $daemon
    [[ $code == 0 ]] && grep -q ': solved' "$folder/out"
}

completions() {
    bash -c '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cgctl; echo "${COMPREPLY[*]}"' \
        "$prefix/share/bash-completion/completions/cgctl" cgctl "$@"
}

make -s install BUILD="$build" PREFIX="$prefix"
solve_with "$prefix"
systemd-analyze verify --man=no "$units"/cgd.{socket,service} "$units"/cgd@0.{socket,service}
for unit in cgd.service cgd@0.service; do
    systemd-analyze security --offline=true --threshold=25 "$units/$unit" | tail -n 1
done
grep -q -- '--device %i' "$units/cgd@.service"
grep -q 'stall_seconds' "$prefix/share/man/man1/cgd.1"
grep -q 'cgctl doctor' "$prefix/share/man/man1/cgctl.1"
[[ $(completions doc) == doctor && $(completions submit --back) == --backend && $(completions batch --backend g) == gpu ]]
make -s uninstall BUILD="$build" PREFIX="$prefix"
[[ -z $(find "$prefix" -type f) ]]

make -s deb BUILD="$build" >/dev/null
package=$(find "$build" -maxdepth 1 -name 'cgd_*.deb' | sort -V | tail -n 1)
dpkg-deb --extract "$package" "$folder/package"
solve_with "$folder/package/usr"
grep -q '^ExecStart=/usr/bin/cgd ' "$folder/package/lib/systemd/system/cgd.service"
tests/package.sh "$package"
echo 'Installing works.'
