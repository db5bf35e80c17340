#!/usr/bin/env bash
# Runs the bridge's tests between four network namespaces, with a delay on each one's link.
# It needs root, and Debian's iproute2, iputils-ping, vde-switch and vde-wirefilter.
# Usage: helics/tests/namespaces.sh TEST_HELICS SIMTICK_HELICS HELICS_BROKER [DELAY_MS]
set -euo pipefail

delay=${4:-2}
net=simtick-$$
work=$(mktemp -d)
spaces=()
hosts=()

clean_up() {
    for space in "${spaces[@]}"; do
        ip netns pids "$space" | xargs --no-run-if-empty kill -KILL
        ip netns delete "$space"
    done
    rm -rf "$work"
}
trap clean_up EXIT

add_space() {
    ip netns add "$1"
    spaces+=("$1")
    ip -n "$1" link set lo up
}

add_bridge() {
    ip -n "$net" link add "$1" up type bridge
}

add_tap() {
    ip -n "$net" tuntap add "$1" mode tap
    ip -n "$net" link set "$1" master "$2" up
}

# The switch has a namespace too, so no packet can reach the real network.
add_space "$net"
add_bridge switch

# eth0 - link - near - wirefilter - far - switch. Not every kernel has netem.
for i in 1 2 3 4; do
    add_space "$net-$i"
    add_bridge "wire$i"
    ip -n "$net" link add "link$i" master "wire$i" up type veth peer eth0 netns "$net-$i"
    ip -n "$net-$i" address add "10.77.0.$i/24" dev eth0
    ip -n "$net-$i" link set eth0 up
    add_tap "near$i" "wire$i"
    add_tap "far$i" switch
    ip netns exec "$net" vde_switch --daemon --hub --tap "near$i" --sock "$work/$i" </dev/null >>"$work/log" 2>&1
    ip netns exec "$net" setsid -f sh -c "sleep infinity | wirefilter -v $work/$i:tap://far$i -d $delay" \
        </dev/null >>"$work/log" 2>&1
    hosts+=("$net-$i" "10.77.0.$i")
done

ip netns exec "$net-2" ping -q -c 5 -i 0.2 -w 10 10.77.0.1
ip netns exec "$net" "$1" "$2" "$3" "${hosts[@]}"
