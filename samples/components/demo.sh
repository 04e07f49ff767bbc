# Red watches while Blue asks for changes. See ../demo.sh for the functions.
# Within one frame a client begins what arrives before it ends what departs, so the two dynamic labels overlap.
story="static label begins, reads 'Length: 789', 2.0 m above Root
static label was 789, now reads 'Length: 456'
dynamic label begins, reads 'Length: 789', 0.5 m above Label
dynamic label begins, reads 'Length: 789', 1.0 m above Label
dynamic label ends, read 'Length: 789'
dynamic label was 789, now reads 'Length: 123'
item arrives, count 32
item count was 32, now 42
item goes, count 42; the hero keeps 2 labels"

serve Stage
join Red
await Red 'static label begins'
join Blue

for name in Red Blue; do
    await "$name" 'item goes'
    told=$(grep -oE '(static label|dynamic label|item) .*' "$work/$name.log")
    [[ $told == "$story" ]] || fail "$name should have seen"$'\n'"$story"
done
await_sync Red Blue

stop Red Blue
stop server
say demo 'both clients saw every change, in order'
echo "$verdict"
