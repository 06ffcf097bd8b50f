package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.Failure;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.Mtu;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** perftest's conversation on the side channel. Each step swaps two items of one size, the client's first. */
final class Control {
    /** The newest release that exchanges no parameters. Later ones fall back to its protocol. */
    private static final String VERSION = "6.06";

    private static final double OLDEST_VERSION = 5.70;
    private static final int VERSION_BYTES = 16;
    private static final int MAX_CYCLE_BYTES = 1 << 20;

    /** What both sides settle on. Small messages take turns through the first {@code cycleBytes} of a buffer. */
    record Agreement(Mtu mtu, int cycleBytes) {}

    private final SideChannel channel;
    private final Watchdog watchdog;
    private final boolean client;
    private final boolean binary;

    Control(SideChannel channel, Watchdog watchdog, Plan plan) {
        this.channel = channel;
        this.watchdog = watchdog;
        client = plan.peer.isClient();
        binary = plan.controlOverCm();
    }

    Agreement open(Mtu ownMtu) {
        String version = swapText(VERSION, VERSION_BYTES);
        if (!version.matches("\\d+\\.\\d+")) {
            throw SideChannel.outOfStep("perftest's version");
        }
        if (Double.parseDouble(version) < OLDEST_VERSION) {
            throw new Failure(
                    "The peer's perftest reports version %s. Upgrade it to 5.70 or later.".formatted(version));
        }
        int cycleBytes = Math.max(Rig.CYCLE_BYTES, swapInt(Rig.CYCLE_BYTES));
        swapInt(Rig.CACHE_LINE_BYTES);
        String mtuCode = swapText(Integer.toString(ownMtu.code()), 2);
        if (cycleBytes > MAX_CYCLE_BYTES || !mtuCode.matches("[1-5]")) {
            throw SideChannel.outOfStep("a page size and an MTU");
        }
        return new Agreement(Mtu.ofCode(Math.min(ownMtu.code(), Integer.parseInt(mtuCode))), cycleBytes);
    }

    /** Swaps a QP's record. Repeating one is also how each side waits for the other. */
    QpRecord swap(QpRecord own) {
        return binary ? QpRecord.fromBinary(swap(own.toBinary())) : QpRecord.fromText(swap(own.toText()));
    }

    /** Tells a passive server the result. Its answer means nothing. */
    void tell(Bandwidth own, boolean gigabits) {
        for (long field : own.toFields(gigabits)) {
            swapLong(field);
        }
    }

    Bandwidth swap(Bandwidth own, boolean gigabits) {
        long[] fields = own.toFields(gigabits);
        for (int i = 0; i < fields.length; i++) {
            fields[i] = swapLong(fields[i]);
            if (fields[0] <= 0 || fields[0] > 1L << 31) {
                throw SideChannel.outOfStep("a result");
            }
        }
        return Bandwidth.fromFields(fields);
    }

    private String swapText(String own, int bytes) {
        byte[] theirs = swap(Arrays.copyOf(own.getBytes(StandardCharsets.US_ASCII), bytes));
        String text = new String(theirs, StandardCharsets.US_ASCII) + '\0';
        return text.substring(0, text.indexOf('\0'));
    }

    private int swapInt(int own) {
        return ByteBuffer.wrap(
                        swap(ByteBuffer.allocate(Integer.BYTES).putInt(own).array()))
                .getInt();
    }

    private long swapLong(long own) {
        return ByteBuffer.wrap(swap(ByteBuffer.allocate(Long.BYTES).putLong(own).array()))
                .getLong();
    }

    private byte[] swap(byte[] own) {
        if (client) {
            channel.write(own);
        }
        byte[] theirs = watchdog.await(channel, own.length);
        if (!client) {
            channel.write(own);
        }
        return theirs;
    }
}
