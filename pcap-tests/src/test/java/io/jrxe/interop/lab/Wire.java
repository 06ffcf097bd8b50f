package io.jrxe.interop.lab;

import java.util.regex.Pattern;

/** The cable between host and guest. {@link Lab} undoes what a test does to it. */
final class Wire {
    static final int USUAL_MTU = 4200;

    private Wire() {}

    static void setMtu(int bytes) {
        Host.run("sh", "-ec", "ip link set tap2 mtu %d; ip link set lab0 mtu %1$d".formatted(bytes));
        Guest.run("ip link set eth0 mtu " + bytes);
    }

    /**
     * Puts netem on RoCE over IPv4, both ways. It lives in the guest because not every host kernel has it. Other
     * traffic, which controls the test, is spared.
     */
    static void impair(String netemOptions) {
        Guest.run("""
                echo 1 >/proc/sys/net/ipv6/conf/ifb0/disable_ipv6 # or its solicitations count as lost
                tc -batch - <<'COMMANDS' && ip link set ifb0 mtu %d up
                qdisc add dev ifb0 root netem limit 10000 %2$s
                qdisc add dev eth0 root handle 1: prio bands 4
                qdisc add dev eth0 parent 1:4 netem limit 10000 %2$s
                filter add dev eth0 parent 1: %3$s flowid 1:4
                qdisc add dev eth0 ingress
                filter add dev eth0 ingress %3$s action mirred egress redirect dev ifb0
                COMMANDS
                """.formatted(USUAL_MTU, netemOptions, "protocol ip u32 match ip dport 4791 0xffff"));
    }

    static long packetsLost() {
        return Pattern.compile("qdisc netem.*\\s+Sent .*dropped (\\d+)")
                .matcher(Guest.run("tc -s qdisc"))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
    }

    static void heal() {
        Guest.run("printf 'qdisc del dev %s\\n' 'eth0 root' 'eth0 ingress' 'ifb0 root' | tc -batch -");
    }
}
