package io.jrxe.tools.pingpong;

import io.jrxe.tools.cli.GidText;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.verbs.Gid;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Formats QP addresses as the stock pingpong programs do, for the peer and for the terminal. */
final class QpAddressFormat {
    static final int RECORD_BYTES = 52;

    private static final Pattern RECORD = Pattern.compile("h{4}:(h{6}):(h{6}):(h{32})\0".replace("h", "\\p{XDigit}"));
    private static final QpAddress UNUSED = new QpAddress(0, 0, Gid.of(0, 0));

    private QpAddressFormat() {}

    /** Writes {@code records} records, the surplus ones as zeros. */
    static byte[] encode(List<QpAddress> addresses, int records) {
        var text = new StringBuilder();
        for (int i = 0; i < records; i++) {
            QpAddress each = i < addresses.size() ? addresses.get(i) : UNUSED;
            text.append("0000:%06x:%06x:%s\0"
                    .formatted(
                            each.qpNumber(),
                            each.psn(),
                            HexFormat.of().formatHex(each.gid().toBytes())));
        }
        return text.toString().getBytes(StandardCharsets.US_ASCII);
    }

    /** Returns the records that are in use. */
    static List<QpAddress> decode(byte[] item) {
        var addresses = new ArrayList<QpAddress>();
        for (int at = 0; at < item.length; at += RECORD_BYTES) {
            Matcher fields = RECORD.matcher(new String(item, at, RECORD_BYTES, StandardCharsets.US_ASCII));
            if (!fields.matches()) {
                throw SideChannel.protocolMismatch("a QP's address");
            }
            int qpNumber = HexFormat.fromHexDigits(fields.group(1));
            if (qpNumber != 0) {
                addresses.add(new QpAddress(
                        qpNumber,
                        HexFormat.fromHexDigits(fields.group(2)),
                        Gid.of(HexFormat.of().parseHex(fields.group(3)))));
            }
        }
        return addresses;
    }

    /** The stock UD program has a colon for a {@code separator} in its local line, and all others a comma. */
    static String describe(QpAddress address, char separator) {
        return "LID 0x0000, QPN 0x%06x, PSN 0x%06x%c GID %s"
                .formatted(address.qpNumber(), address.psn(), separator, GidText.of(address.gid()));
    }
}
