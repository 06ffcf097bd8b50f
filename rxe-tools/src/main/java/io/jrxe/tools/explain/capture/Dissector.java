package io.jrxe.tools.explain.capture;

import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Takes a frame through its link, IP and UDP headers, and hands on what concerns RoCEv2. */
final class Dissector {
    static final int IPV4 = 0x0800;
    static final int IPV6 = 0x86DD;

    private static final int ARP = 0x0806;
    private static final int PAUSE = 0x8808;
    private static final int ROCE_V1 = 0x8915;
    private static final int VLAN_TAG_BYTES = 4;

    private static final int ICMP = 1;
    private static final int UDP = 17;
    private static final int GRE = 47;
    private static final int ICMPV6 = 58;
    private static final int ICMP_HEADER_BYTES = 8;
    private static final int VXLAN_PORT = 4789;
    private static final int GENEVE_PORT = 6081;

    private final int rocePort;
    private final Survey survey;
    private final Traffic traffic;
    private final Copies copies = new Copies();
    private final Segments segments;

    Dissector(ReadOptions options, Survey survey, Traffic traffic) {
        this.rocePort = options.rocePort();
        this.survey = survey;
        this.traffic = traffic;
        this.segments = new Segments(options.ignoreIcrc(), survey, traffic);
    }

    void dissect(Frame frame, Moment at) {
        LinkType link = LinkType.of(frame.linkType);
        if (link == null) {
            survey.add(Tally.UNKNOWN_LINK_FRAMES, 1);
            survey.add(Tally.OTHER_FRAMES, 1);
            return;
        }
        survey.saw(link);
        IpPacket ip = findIp(frame, link);
        // A datagram too short for a BTH is a probe of the port.
        if (ip != null && isRoce(frame, ip) && ip.end() >= bthEnd(ip)) {
            onRoce(frame, at, link, ip);
            return;
        }
        survey.add(Tally.OTHER_FRAMES, 1);
        if (ip != null) {
            onOther(frame, at, ip);
        }
    }

    private @Nullable IpPacket findIp(Frame frame, LinkType link) {
        int etherType = link.etherType(frame);
        int start = link.headerBytes();
        while (etherType == 0x8100 || etherType == 0x88A8 || etherType == 0x9100) {
            etherType = frame.u16(start + 2);
            start += VLAN_TAG_BYTES;
        }
        switch (etherType) {
            case IPV4, IPV6 -> {
                return IpPacket.parse(frame, start);
            }
            case ARP -> survey.add(Tally.ARP_FRAMES, 1);
            case PAUSE -> survey.add(Tally.PAUSE_FRAMES, 1);
            case ROCE_V1 -> survey.add(Tally.ROCE_V1_FRAMES, 1);
            default -> {}
        }
        return null;
    }

    private boolean isRoce(Frame frame, IpPacket ip) {
        return udpPort(frame, ip) == rocePort;
    }

    private static int udpPort(Frame frame, IpPacket ip) {
        return ip.protocol() == UDP && ip.hasTransportHeader() ? frame.u16(ip.start() + 2) : -1;
    }

    private static int bthEnd(IpPacket ip) {
        return ip.start() + IpHeader.UDP_BYTES + Packet.BTH_BYTES;
    }

    private void onRoce(Frame frame, Moment at, LinkType link, IpPacket ip) {

        if (ip.isFragment()) {
            survey.add(Tally.FRAGMENTS, 1);
        } else if (frame.capturedBytes < bthEnd(ip)) {
            survey.add(Tally.UNREADABLE_FRAMES, 1);
        } else if (copies.isCopy(frame, link, ip)) {
            survey.add(Tally.COPIES, 1);
        } else {
            segments.split(frame, at, ip);
        }
    }

    private void onOther(Frame frame, Moment at, IpPacket ip) {
        int port = udpPort(frame, ip);
        if (ip.protocol() == GRE || port == VXLAN_PORT || port == GENEVE_PORT) {
            survey.add(Tally.TUNNELLED_FRAMES, 1);
        } else if (port > 0 && survey.otherRocePort == 0 && segments.isSealed(frame, ip)) {
            survey.otherRocePort = port;
        }
        Bounce bounce = findBounce(frame, at, ip);
        if (bounce != null) {
            traffic.onBounce(bounce);
        } else {
            traffic.onOther(at, ip.source(), ip.destination());
        }
    }

    private @Nullable Bounce findBounce(Frame frame, Moment at, IpPacket ip) {
        Bounce.Reason reason = switch (ip.protocol()) {
            case ICMP -> Bounce.Reason.ofIcmp(frame.u8(ip.start()), frame.u8(ip.start() + 1));
            case ICMPV6 -> Bounce.Reason.ofIcmpv6(frame.u8(ip.start()), frame.u8(ip.start() + 1));
            default -> null;
        };
        if (reason == null) {
            return null;
        }
        IpPacket quoted = IpPacket.parse(frame, ip.start() + ICMP_HEADER_BYTES);
        return quoted != null && isRoce(frame, quoted)
                ? new Bounce(at, ip.source(), quoted.source(), quoted.destination(), reason)
                : null;
    }
}
