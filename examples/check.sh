#!/usr/bin/env bash
# Checks the examples that take several runs, processes or signals. Usage: check.sh TEST FOLDER [EMULATOR...]
set -euxo pipefail
cd "$2"
emulator=("${@:3}")

run() { "${emulator[@]}" "./$1" "${@:2}"; }

# The later rank is launched first, and still goes second at every tick.
ranks_take_turns() {
    local order
    order=$(run rig "example-$$" 1 & run rig "example-$$" 0 && wait $!)
    test "$order" = "$(printf '0.0%d s: rank %d\n' 1 0 1 1 2 0 2 1 3 0 3 1)"
}

checksums_are_equal() {
    local expected found arguments
    expected=$(run rig_threads | grep "ends at 1.00 m, checksum")
    for arguments in "1" "inf" "1 stalls" "inf stalls"; do
        # shellcheck disable=SC2086
        found=$(run rig_processes $arguments | grep checksum)
        test "$found" = "$expected"
    done
}

terminal_goes_on_after_ctrl_z() {
    coproc { exec "${emulator[@]}" ./terminal; }
    local pid=$COPROC_PID line
    read -r line <&"${COPROC[0]}"
    kill -TSTP "$pid"
    until grep -q "^State:.T" "/proc/$pid/status"; do kill -0 "$pid"; sleep 0.01; done
    kill -CONT "$pid"
    # The first line was the keys. It shows its state at once, and then once a second.
    read -r line <&"${COPROC[0]}"
    read -r line <&"${COPROC[0]}"
    echo q >&"${COPROC[1]}"
    wait "$pid"
    grep running <<<"$line"
}

"$1"
