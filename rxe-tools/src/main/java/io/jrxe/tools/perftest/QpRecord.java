package io.jrxe.tools.perftest;

import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.verbs.Gid;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What perftest tells its peer about a QP and its buffer. It travels as text over TCP, and in binary otherwise. */
public record QpRecord(QpAddress qp, int readDepth, int remoteKey, long address) {
    static final int TEXT_BYTES = 108;
    static final int BINARY_BYTES = 56;

    private static final HexFormat GID_FORMAT = HexFormat.ofDelimiter(":");
    private static final Pattern TEXT = Pattern.compile(
            "h{4}:(h{4}):(h{6}):(h{6}):(h{8}):(h{16}):((?:h{2}:){15}h{2}):h{8}:\0".replace("h", "\\p{XDigit}"));

    /** The LID, which comes first, and the SRQ number, which comes last, are 0 on RoCE. */
    byte[] toText() {
        return "0000:%04x:%06x:%06x:%08x:%016x:%s:00000000:\0"
                .formatted(
                        readDepth,
                        qp.qpNumber(),
                        qp.psn(),
                        remoteKey,
                        address,
                        GID_FORMAT.formatHex(qp.gid().toBytes()))
                .getBytes(StandardCharsets.US_ASCII);
    }

    static QpRecord fromText(byte[] item) {
        Matcher fields = TEXT.matcher(new String(item, StandardCharsets.US_ASCII));
        if (!fields.matches()) {
            throw SideChannel.protocolMismatch("a QP's address");
        }
        var qp = new QpAddress(
                HexFormat.fromHexDigits(fields.group(2)),
                HexFormat.fromHexDigits(fields.group(3)),
                Gid.of(GID_FORMAT.parseHex(fields.group(6))));
        return new QpRecord(
                qp,
                HexFormat.fromHexDigits(fields.group(1)),
                HexFormat.fromHexDigits(fields.group(4)),
                HexFormat.fromHexDigitsToLong(fields.group(5)));
    }

    byte[] toBinary() {
        return ByteBuffer.allocate(BINARY_BYTES)
                .putInt(4, readDepth)
                .putInt(8, qp.qpNumber())
                .putInt(12, qp.psn())
                .putInt(16, remoteKey)
                .putLong(24, address)
                .put(32, qp.gid().toBytes())
                .array();
    }

    static QpRecord fromBinary(byte[] item) {
        ByteBuffer fields = ByteBuffer.wrap(item);
        var qp = new QpAddress(fields.getInt(8), fields.getInt(12), Gid.of(fields.getLong(32), fields.getLong(40)));
        return new QpRecord(qp, fields.getInt(4), fields.getInt(16), fields.getLong(24));
    }
}
