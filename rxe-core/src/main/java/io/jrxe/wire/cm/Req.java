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
        QpParams qpParams,
        int retryCount,
        PrimaryPath primaryPath,
        CmTimeouts timeouts,
        Bytes privateData)
        implements CmMessage {
    public static final int RC = 0;

    /** RoCE has no LIDs: a routed path carries the permissive LID for both ends (Linux: cm_format_req). */
    private static final int PERMISSIVE_LIDS = -1;

    /** The primary path, from the requester. The MTU is a code, since a peer can send one that names no MTU. */
    public record PrimaryPath(
            Gid source, Gid destination, int mtuCode, int flowLabel, int trafficClass, int hopLimit, int ackTimeout) {}

    /**
     * How long each side waits for a CM message, as codes for 4.096 µs times a power of two, and how often it resends.
     *
     * @param remoteTimeout how long the requester waits for the listener
     * @param localTimeout how long the listener is to wait for the requester
     */
    public record CmTimeouts(int remoteTimeout, int localTimeout, int retries) {}

    static Req read(Mad mad) {
        return new Req(
                mad.transactionId(),
                mad.int32(0),
                new ServiceId(mad.int64(8)),
                mad.bits(43, 2, 1),
                new QpParams(
                        mad.int64(16),
                        mad.int24(32),
                        mad.int24(44),
                        mad.int8(35),
                        mad.int8(39),
                        mad.bits(50, 2, 0),
                        mad.flag(43, 0),
                        mad.flag(51, 3)),
                mad.bits(47, 2, 0),
                new PrimaryPath(
                        mad.gid(56),
                        mad.gid(72),
                        mad.bits(50, 7, 4),
                        mad.int32(88) >>> 12,
                        mad.int8(92),
                        mad.int8(93),
                        mad.bits(95, 7, 3)),
                new CmTimeouts(mad.bits(43, 7, 3), mad.bits(47, 7, 3), mad.bits(51, 7, 4)),
                mad.privateData(Kind.REQ));
    }

    @Override
    public byte[] encode() {
        boolean subnetLocal = primaryPath.hopLimit <= 1;
        return Mad.of(this, localId)
                .int64(8, service.value())
                .int64(16, qpParams.guid())
                .int24(32, qpParams.qpNumber())
                .int8(35, qpParams.responderResources())
                .int8(39, qpParams.initiatorDepth())
                .bits(43, 7, 3, timeouts.remoteTimeout)
                .bits(43, 2, 1, transport)
                .flag(43, 0, qpParams.flowControl())
                .int24(44, qpParams.startingPsn())
                .bits(47, 7, 3, timeouts.localTimeout)
                .bits(47, 2, 0, retryCount)
                .int16(48, Packet.DEFAULT_PKEY)
                .bits(50, 7, 4, primaryPath.mtuCode)
                .bits(50, 2, 0, qpParams.rnrRetryCount())
                .bits(51, 7, 4, timeouts.retries)
                .flag(51, 3, qpParams.usesSrq())
                .int32(52, subnetLocal ? 0 : PERMISSIVE_LIDS)
                .gid(56, primaryPath.source)
                .gid(72, primaryPath.destination)
                .int32(88, primaryPath.flowLabel << 12)
                .int8(92, primaryPath.trafficClass)
                .int8(93, primaryPath.hopLimit)
                .flag(94, 3, subnetLocal)
                .bits(95, 7, 3, primaryPath.ackTimeout)
                .toArray();
    }

    @Override
    public Kind kind() {
        return Kind.REQ;
    }

    @Override
    public String toString() {
        return "REQ for %s from QP 0x%06x".formatted(service, qpParams.qpNumber());
    }
}
