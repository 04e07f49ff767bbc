# Shows that the comparison can fail: it doctors a client's state in one way after another.
actor() { printf '{"id": %s, "class": "%s", "properties": {%s}, "components": [%s], "subobjects": []}' "$@"; }
state() { (IFS=, && printf '{"tick": 1, "actors": [%s]}' "$*"); }

root=$(actor 4 SceneComponent '"Location": [1, 2, 0]' '')
own_controller=$(actor 1 PlayerController '"Owner": null, "OwnerRole": 2' '')
other_controller=$(actor 2 PlayerController '"Owner": null, "OwnerRole": 2' '')
own_pawn=$(actor 3 Pawn '"Owner": 1, "OwnerRole": 2, "Health": 9' "$root")
coin=$(actor 6 Coin '"Value": 5' '')
state "$own_controller" "$other_controller" "$own_pawn" "$(actor 5 Pawn '"Owner": 2, "OwnerRole": 2' '')" "$coin" \
    >"$work/server.json"
faithful=$(state "$own_controller" "$own_pawn" "$(actor 5 Pawn '"Owner": null' '')" "$coin")

# expect STATUS TEXT OLD NEW: replaces OLD by NEW in the client's state, and checks the verdict.
expect() {
    local status=0
    echo "${faithful/"$3"/"$4"}" >"$work/Red.json"
    states_match "$work/Red.json" || status=$?
    say compare "$(<"$work/comparison")"
    [[ $status == "$1" && $(<"$work/comparison") == *"$2"* ]] || fail "expected status $1 and '$2'"
}

expect 0 '1 client in sync' '"tick": 1' '"tick": 2'
expect 1 'Pawn#3.Health is 8, server has 9' '"Health": 9' '"Health": 8'
expect 1 'Pawn#3.SceneComponent#4.Location is [1,3,0]' '[1, 2, 0]' '[1, 3, 0]'
expect 1 'lacks Coin#6' ",$coin" ''
expect 1 'lacks Coin#6.Value' '"Value": 5' ''
expect 1 'lacks Pawn#3.SceneComponent#4' "$root" ''
expect 1 'lacks Pawn#3.OwnerRole' '"OwnerRole": 2, "Health"' '"Health"'
expect 1 'Coin#6 is a "Gem"' Coin Gem
expect 1 'should not hold Coin#7' "$coin" "$coin,${coin/6/7}"
expect 1 'should not hold PlayerController#2' "$coin" "$coin,$other_controller"
expect 1 'should not hold Pawn#5.OwnerRole' '{"Owner": null}' '{"Owner": null, "OwnerRole": 2}'
expect 1 'Pawn#5.Owner is 2' '{"Owner": null}' '{"Owner": 2}'
expect 1 'holds no PlayerController' "$own_controller," ''
expect 2 'is not a --dump-state file' ']}]}' ''
echo 'every difference was found'
