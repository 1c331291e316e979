#!/usr/bin/env bash
# Runs the examples' server and client over ENet, on 127.0.0.1 and a port that the server picks.
. tests/common.sh
pack=$build/packs/roster.ctb

play() {
    local server port='' status=0 try
    timeout 30 "$build/examples/enet_server" "$pack" 0 >"$work/server" 2>&1 &
    server=$!
    for ((try = 0; try < 400 && ! ${#port}; try++)); do
        sleep 0.05
        port=$(sed -n 's/^listening on port //p' "$work/server")
    done
    timeout 30 "$build/examples/enet_client" "$pack" "$port" >"$work/client" 2>&1 || { status=1 && kill $server; }
    wait $server || status=1
    tail -n 20 "$work/server" "$work/client"
    return $status
}

has_line() { grep -qxE "$2" "$work/$1" || ! cat "$work/$1"; }

verdict "a client plays on a server" play
verdict "the client plays its own leaves" has_line client 'play slash'
verdict "the client plays the ogre's leaves" has_line client 'play wind_up'
verdict "the client hears of damage" has_line client 'the ogre takes 27'
verdict "the ogre falls" has_line server 'the ogre is dead, and the knight has [0-9]+ health'
verdict "both ends agree" has_line client "$(tail -n 1 "$work/server")"
total
