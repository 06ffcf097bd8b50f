package io.jrxe.tools.capture;

import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Parses a frame's link, tunnel, IP and UDP headers, and passes RoCEv2 packets and related ICMP errors to the listener.
 */
final class Dissector {
    static final int IPV4 = 0x0800;
    static final int IPV6 = 0x86DD;

    private static final int ARP = 0x0806;
    private static final int PAUSE = 0x8808;
    private static final int ROCE_V1 = 0x8915;
    private static final int VLAN_TAG_BYTES = 4;

    private static final int ICMP = 1;
    private static final int ICMPV6 = 58;
    private static final int ICMP_HEADER_BYTES = 8;

    private final int rocePort;
    private final CaptureInfo captureInfo;
    private final CaptureListener listener;
    private final DuplicateFrameFilter duplicates = new DuplicateFrameFilter();
    private final GsoSplitter splitter;

    Dissector(ReadOptions options, CaptureInfo captureInfo, CaptureListener listener) {
        this.rocePort = options.rocePort();
        this.captureInfo = captureInfo;
        this.listener = listener;
        this.splitter = new GsoSplitter(options.ignoreIcrc(), captureInfo, listener);
    }

    void dissect(CapturedFrame frame, FrameTime at) {
        LinkType link = LinkType.of(frame.linkType);
        if (link == null) {
            captureInfo.add(CaptureCounter.UNKNOWN_LINK_FRAMES, 1);
            captureInfo.add(CaptureCounter.OTHER_FRAMES, 1);
            return;
        }
        captureInfo.addLinkType(link);
        IpPacket ip = openTunnels(frame, findIp(frame, link.etherType(frame), link.headerBytes()));
        // A datagram too short for a BTH is a probe of the port.
        if (ip != null && isRoce(frame, ip) && ip.end() >= bthEnd(ip)) {
            onRoce(frame, at, link, ip);
            return;
        }
        captureInfo.add(CaptureCounter.OTHER_FRAMES, 1);
        if (ip != null) {
            onOther(frame, at, ip);
        }
    }

    /** Returns the innermost IP packet that can be reached. */
    private @Nullable IpPacket openTunnels(CapturedFrame frame, @Nullable IpPacket outermost) {
        IpPacket ip = outermost;
        for (int depth = 0; ip != null && !isRoce(frame, ip); depth++) {
            Tunnel tunnel = Tunnel.of(frame, ip);
            if (tunnel == null) {
                break;
            }
            Tunnel.Payload payload = depth < Tunnel.MAX_DEPTH ? tunnel.open(frame, ip) : null;
            if (payload == null || payload.start() + IpHeader.IPV4_BYTES > Math.min(frame.capturedBytes, ip.end())) {
                captureInfo.add(CaptureCounter.TUNNELLED_FRAMES, 1);
                break;
            }
            frame.enterTunnel(ip);
            ip = findIp(frame, payload.etherType(), payload.start());
        }
        return ip;
    }

    private @Nullable IpPacket findIp(CapturedFrame frame, int firstEtherType, int payloadStart) {
        int etherType = firstEtherType;
        int start = payloadStart;
        while (etherType == 0x8100 || etherType == 0x88A8 || etherType == 0x9100) {
            etherType = frame.u16(start + 2);
            start += VLAN_TAG_BYTES;
        }
        switch (etherType) {
            case IPV4, IPV6 -> {
                return IpPacket.parse(frame, start);
            }
            case ARP -> captureInfo.add(CaptureCounter.ARP_FRAMES, 1);
            case PAUSE -> captureInfo.add(CaptureCounter.PAUSE_FRAMES, 1);
            case ROCE_V1 -> captureInfo.add(CaptureCounter.ROCE_V1_FRAMES, 1);
            default -> {}
        }
        return null;
    }

    private boolean isRoce(CapturedFrame frame, IpPacket ip) {
        return ip.udpPort(frame) == rocePort;
    }

    private static int bthEnd(IpPacket ip) {
        return ip.start() + IpHeader.UDP_BYTES + Packet.BTH_BYTES;
    }

    private void onRoce(CapturedFrame frame, FrameTime at, LinkType link, IpPacket ip) {
        if (ip.isFragment()) {
            captureInfo.add(CaptureCounter.FRAGMENTS, 1);
        } else if (frame.capturedBytes < bthEnd(ip)) {
            captureInfo.add(CaptureCounter.UNREADABLE_FRAMES, 1);
        } else if (duplicates.isDuplicate(frame, link, ip)) {
            captureInfo.add(CaptureCounter.DUPLICATE_FRAMES, 1);
        } else {
            splitter.split(frame, at, ip);
        }
    }

    private void onOther(CapturedFrame frame, FrameTime at, IpPacket ip) {
        int port = ip.udpPort(frame);
        if (port > 0 && captureInfo.otherRocePort == 0 && splitter.hasValidIcrc(frame, ip)) {
            captureInfo.otherRocePort = port;
        }
        IcmpError icmpError = findIcmpError(frame, at, ip);
        if (icmpError != null) {
            listener.onIcmpError(icmpError);
        } else {
            listener.onOther(at, ip.source(), ip.destination());
        }
    }

    private @Nullable IcmpError findIcmpError(CapturedFrame frame, FrameTime at, IpPacket ip) {
        IcmpError.Reason reason = switch (ip.protocol()) {
            case ICMP -> IcmpError.Reason.ofIcmp(frame.u8(ip.start()), frame.u8(ip.start() + 1));
            case ICMPV6 -> IcmpError.Reason.ofIcmpv6(frame.u8(ip.start()), frame.u8(ip.start() + 1));
            default -> null;
        };
        if (reason == null) {
            return null;
        }
        IpPacket quoted = IpPacket.parse(frame, ip.start() + ICMP_HEADER_BYTES);
        return quoted != null && isRoce(frame, quoted)
                ? new IcmpError(at, ip.source(), quoted.source(), quoted.destination(), reason)
                : null;
    }
}
