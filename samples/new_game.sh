#!/usr/bin/env bash
# Usage: new_game.sh check DIR, or new_game.sh write DIR PREFIX. Copies the starter game into DIR, under DIR's name.
set -euo pipefail
starter=$(dirname "$(readlink -f "$0")")/starter
folder=$(realpath -m -- "$2")

fail() {
    echo "dev: $*" >&2
    exit 2
}

name=$(basename "$folder" | tr '[:upper:]' '[:lower:]' | tr ' .-' '___')
[[ $name =~ ^[a-z][a-z0-9_]*$ ]] ||
    fail "the folder names the game: start its name with a letter, and use only ASCII letters, digits, - and _"
[[ ! $name =~ ^(all|assets|clean|help|install|package|test|testing|troupe)$ ]] ||
    fail "the build already uses the name \"$name\": choose another"
[[ ! -e $folder || (-d $folder && -z $(ls -A "$folder")) ]] || fail "$folder is not an empty folder: choose a new one"
[[ $1 == write ]] || exit 0

mkdir -p "$folder"
cp -r "$starter/." "$folder"
mv -T "$folder/assets/starter" "$folder/assets/$name" 2>/dev/null || [[ $name == starter ]]
find "$folder" -type f -exec sed -i "s/starter/$name/g; s/Starter/${name^}/g" {} +

cat <<END
Wrote the game ${name^}. Build and test it:

    cd ${folder@Q}
    cmake -B build -G Ninja -DCMAKE_PREFIX_PATH=${3@Q}
    cmake --build build
    ctest --test-dir build

Then play, with each line in a terminal of its own:

    build/$name server
    build/$name client '127.0.0.1?Name=Red'
END
