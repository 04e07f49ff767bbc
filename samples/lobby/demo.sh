# A server and three clients: Green is on a bad link, and Blue joins late. See ../demo.sh for the functions.
serve 'Lobby?MinPlayers=2'
join Red
join Green --sim-latency 100 --sim-loss 0.2
await server 'takes a coin'
join Blue

for name in Red Green Blue; do await "$name" "I am $name"; done
await server 'the coins are gone'
await_sync Red Green Blue

stop Red Green Blue
stop server
echo "$verdict"
