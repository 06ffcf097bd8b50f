package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.verbs.Mtu;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * perftest's protocol on the side channel. Each step exchanges two items of the same size, and the client writes first.
 */
final class ControlProtocol {
    /** The newest release that exchanges no parameters. Later ones fall back to its protocol. */
    private static final String VERSION = "6.06";

    private static final double OLDEST_VERSION = 5.70;
    private static final int VERSION_BYTES = 16;
    private static final int MAX_CYCLE_BYTES = 1 << 20;

    /** The values that both sides agree on. Small messages cycle through the first {@code cycleBytes} of a buffer. */
    record ExchangedParams(Mtu mtu, int cycleBytes) {}

    private final SideChannel channel;
    private final IntFunction<byte[]> reader;
    private final boolean client;
    private final boolean binary;

    /** {@code reader} waits for the peer's next item, of a given size. */
    ControlProtocol(SideChannel channel, IntFunction<byte[]> reader, boolean client, boolean binary) {
        this.channel = channel;
        this.reader = reader;
        this.client = client;
        this.binary = binary;
    }

    ExchangedParams open(Mtu ownMtu) {
        String version = exchangeText(VERSION, VERSION_BYTES);
        if (!version.matches("\\d+\\.\\d+")) {
            throw SideChannel.protocolMismatch("perftest's version");
        }
        if (Double.parseDouble(version) < OLDEST_VERSION) {
            throw new ToolException(
                    "The peer's perftest reports version %s. Upgrade it to 5.70 or later.".formatted(version));
        }
        int cycleBytes = Math.max(PerftestResources.CYCLE_BYTES, exchangeInt(PerftestResources.CYCLE_BYTES));
        exchangeInt(PerftestResources.CACHE_LINE_BYTES);
        String mtuCode = exchangeText(Integer.toString(ownMtu.code()), 2);
        if (cycleBytes > MAX_CYCLE_BYTES || !mtuCode.matches("[1-5]")) {
            throw SideChannel.protocolMismatch("a page size and an MTU");
        }
        return new ExchangedParams(Mtu.ofCode(Math.min(ownMtu.code(), Integer.parseInt(mtuCode))), cycleBytes);
    }

    /** Exchanges a QP's record. perftest also repeats this exchange as a barrier. */
    QpRecord exchange(QpRecord own) {
        return binary ? QpRecord.fromBinary(exchange(own.toBinary())) : QpRecord.fromText(exchange(own.toText()));
    }

    /** Sends the result to a passive server, and ignores its reply. */
    void sendResult(BandwidthResult own, boolean gigabits) {
        for (long field : own.toFields(gigabits)) {
            exchangeLong(field);
        }
    }

    BandwidthResult exchange(BandwidthResult own, boolean gigabits) {
        long[] fields = own.toFields(gigabits);
        for (int i = 0; i < fields.length; i++) {
            fields[i] = exchangeLong(fields[i]);
            if (fields[0] <= 0 || fields[0] > 1L << 31) {
                throw SideChannel.protocolMismatch("a result");
            }
        }
        return BandwidthResult.fromFields(fields);
    }

    private String exchangeText(String own, int bytes) {
        byte[] theirs = exchange(Arrays.copyOf(own.getBytes(StandardCharsets.US_ASCII), bytes));
        String text = new String(theirs, StandardCharsets.US_ASCII) + '\0';
        return text.substring(0, text.indexOf('\0'));
    }

    private int exchangeInt(int own) {
        return ByteBuffer.wrap(
                        exchange(ByteBuffer.allocate(Integer.BYTES).putInt(own).array()))
                .getInt();
    }

    private long exchangeLong(long own) {
        return ByteBuffer.wrap(
                        exchange(ByteBuffer.allocate(Long.BYTES).putLong(own).array()))
                .getLong();
    }

    private byte[] exchange(byte[] own) {
        if (client) {
            channel.write(own);
        }
        byte[] theirs = reader.apply(own.length);
        if (!client) {
            channel.write(own);
        }
        return theirs;
    }
}
