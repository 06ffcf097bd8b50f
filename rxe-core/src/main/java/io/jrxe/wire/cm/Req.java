package io.jrxe.wire.cm;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.Packet;

/**
 * A request for a connection.
 *
 * @param transport {@link #RC}, 1 for UC, or 3 for XRC
 * @param retryCount the transport retry count of both QPs
 */
public record Req(
        long transactionId,
        int localId,
        ServiceId service,
        int transport,
        Offer offer,
        int retryCount,
        Route route,
        Patience patience,
        Bytes privateData)
        implements CmMessage {
    public static final int RC = 0;

    /** RoCE has no LIDs: a routed path carries the permissive one twice. */
    private static final int PERMISSIVE_LIDS = -1;

    /** The primary path, from the requester. The MTU is a code, since a peer can send one that names no MTU. */
    public record Route(
            Gid source, Gid destination, int mtuCode, int flowLabel, int trafficClass, int hopLimit, int ackTimeout) {}

    /**
     * How long each side waits for a CM message, as codes for 4.096 µs times a power of two, and how often it resends.
     *
     * @param remoteTimeout how long the requester waits for the listener
     * @param localTimeout how long the listener is to wait for the requester
     */
    public record Patience(int remoteTimeout, int localTimeout, int retries) {}

    static Req read(Mad mad) {
        return new Req(
                mad.transactionId(),
                mad.int32(0),
                new ServiceId(mad.int64(8)),
                mad.bits(43, 2, 1),
                new Offer(
                        mad.int64(16),
                        mad.int24(32),
                        mad.int24(44),
                        mad.int8(35),
                        mad.int8(39),
                        mad.bits(50, 2, 0),
                        mad.flag(43, 0),
                        mad.flag(51, 3)),
                mad.bits(47, 2, 0),
                new Route(
                        mad.gid(56),
                        mad.gid(72),
                        mad.bits(50, 7, 4),
                        mad.int32(88) >>> 12,
                        mad.int8(92),
                        mad.int8(93),
                        mad.bits(95, 7, 3)),
                new Patience(mad.bits(43, 7, 3), mad.bits(47, 7, 3), mad.bits(51, 7, 4)),
                mad.privateData(Kind.REQ));
    }

    @Override
    public byte[] encode() {
        boolean subnetLocal = route.hopLimit <= 1;
        return Mad.of(this, localId)
                .int64(8, service.value())
                .int64(16, offer.guid())
                .int24(32, offer.qpNumber())
                .int8(35, offer.responderResources())
                .int8(39, offer.initiatorDepth())
                .bits(43, 7, 3, patience.remoteTimeout)
                .bits(43, 2, 1, transport)
                .flag(43, 0, offer.flowControl())
                .int24(44, offer.startingPsn())
                .bits(47, 7, 3, patience.localTimeout)
                .bits(47, 2, 0, retryCount)
                .int16(48, Packet.DEFAULT_PKEY)
                .bits(50, 7, 4, route.mtuCode)
                .bits(50, 2, 0, offer.rnrRetryCount())
                .bits(51, 7, 4, patience.retries)
                .flag(51, 3, offer.usesSrq())
                .int32(52, subnetLocal ? 0 : PERMISSIVE_LIDS)
                .gid(56, route.source)
                .gid(72, route.destination)
                .int32(88, route.flowLabel << 12)
                .int8(92, route.trafficClass)
                .int8(93, route.hopLimit)
                .flag(94, 3, subnetLocal)
                .bits(95, 7, 3, route.ackTimeout)
                .toArray();
    }

    @Override
    public Kind kind() {
        return Kind.REQ;
    }

    @Override
    public String toString() {
        return "REQ for %s from QP 0x%06x".formatted(service, offer.qpNumber());
    }
}
