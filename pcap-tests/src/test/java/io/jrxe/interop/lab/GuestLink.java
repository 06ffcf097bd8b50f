package io.jrxe.interop.lab;

import java.util.regex.Pattern;

/** The network link between host and guest. {@link KernelLab} undoes a test's changes to it. */
final class GuestLink {
    static final int DEFAULT_MTU = 4200;

    private static final String MATCH_ROCE = "protocol ip u32 match ip dport 4791 0xffff";
    /** The opcode is the first byte after the IP and UDP headers. */
    private static final String MATCH_ACK = "protocol ip u32 match u8 0x11 0xff at 28";

    private GuestLink() {}

    static void setMtu(int bytes) {
        HostNamespace.run("sh", "-ec", "ip link set tap2 mtu %d; ip link set lab0 mtu %1$d".formatted(bytes));
        Guest.run("ip link set eth0 mtu " + bytes);
    }

    /**
     * Applies netem to RoCE over IPv4, in both directions. netem runs in the guest, because not every host kernel has
     * it. Other traffic controls the test, and is not affected.
     */
    static void impair(String faults, String reordering) {
        String inOrder = "netem limit 10000 " + faults;
        String reordered = inOrder + " " + reordering;
        Guest.run("""
                echo 1 >/proc/sys/net/ipv6/conf/ifb0/disable_ipv6 # or its solicitations count as lost
                tc -batch - <<'COMMANDS' && ip link set ifb0 mtu %d up
                %s
                qdisc add dev eth0 root handle 1: prio bands 4
                qdisc add dev eth0 parent 1:4 %s
                filter add dev eth0 parent 1: %4$s flowid 1:4
                qdisc add dev eth0 ingress
                filter add dev eth0 ingress %4$s action mirred egress redirect dev ifb0
                COMMANDS
                """.formatted(DEFAULT_MTU, towardGuest(inOrder, reordered), reordered, MATCH_ROCE));
    }

    /**
     * Linux 6.12 fails its own QP when the first READ response overtakes an ACK, even with rxe as its peer. ACKs to it
     * are therefore dropped and duplicated, but not reordered. ACKs to 6.1 are reordered too.
     */
    private static String towardGuest(String inOrder, String reordered) {
        if (Guest.KERNEL.equals("6.1")) {
            return "qdisc add dev ifb0 root " + reordered;
        }
        return """
                qdisc add dev ifb0 root handle 1: prio
                qdisc add dev ifb0 parent 1:1 %s
                qdisc add dev ifb0 parent 1:2 %s
                filter add dev ifb0 parent 1: prio 1 %s flowid 1:1
                filter add dev ifb0 parent 1: prio 2 %s flowid 1:2\
                """.formatted(inOrder, reordered, MATCH_ACK, MATCH_ROCE);
    }

    static long packetsLost() {
        return Pattern.compile("qdisc netem.*\\s+Sent .*dropped (\\d+)")
                .matcher(Guest.run("tc -s qdisc"))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
    }

    static void removeImpairment() {
        Guest.run("printf 'qdisc del dev %s\\n' 'eth0 root' 'eth0 ingress' 'ifb0 root' | tc -batch -");
    }
}
