#!/usr/bin/env bash
# Starts a server, bots and a window, and ends them all with the window.
# Usage: play.sh BIN_FOLDER [OPTIONS OF THE WINDOW]
set -euo pipefail
bin=$1
shift

scratch=$(mktemp -d)
session=(--session-name arena --session-id "${scratch##*.}")
helpers=()
finish() {
    ((${#helpers[@]})) && kill "${helpers[@]}" 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap finish EXIT

touch "$scratch/server.log"
"$bin/arena" server --port 0 "${session[@]}" >"$scratch/server.log" &
helpers+=($!)
until address=$(sed -n 's/^listening on //p' "$scratch/server.log") && [[ $address ]]; do
    kill -0 "${helpers[0]}" 2>/dev/null || exit 1
    sleep 0.1
done

"$bin/arena" bots "$address" --count "${BOTS:-7}" --log-level warning "${session[@]}" &
helpers+=($!)
"$bin/arena_window" client "$address?Name=You" "${session[@]}" "$@"
