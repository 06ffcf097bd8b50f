package io.jrxe.tools.conform;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Opcode.Kind;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** The responder of {@link ModelDevice}. */
final class ModelResponder implements ModelDevice.Role {
    private final ModelDevice device;
    private final Profile profile;
    private final ByteBuffer memory = ByteBuffer.allocate(Profile.MEMORY_BYTES + 4);
    private final Map<Integer, Long> atomicResults = new HashMap<>();
    private int expected;
    private int msn;
    private boolean hasNaked;
    private boolean hasFailed;
    private Kind inProgress;
    private long address;
    private long remaining;
    private long lastReadAddress;

    private static final class Refusal extends Exception {
        private static final long serialVersionUID = 1L;
        final int syndrome;

        Refusal(int syndrome) {
            this.syndrome = syndrome;
        }
    }

    ModelResponder(ModelDevice device, Profile profile, int firstPsn) {
        this.device = device;
        this.profile = profile;
        this.expected = firstPsn;
        new SplittableRandom(1).nextBytes(memory.array());
    }

    @Override
    public void onPacket(Packet packet) {
        if (hasFailed || packet.opcode().isResponse()) {
            return;
        }
        int ahead = device.has(Bug.COMPARES_PSNS_WITHOUT_WRAP)
                ? packet.psn() - expected
                : Psn.distance(expected, packet.psn());
        try {
            if (ahead < 0) {
                onDuplicate(packet);
            } else if (ahead > 0) {
                onGap(packet);
            } else {
                execute(packet);
            }
        } catch (Refusal refusal) {
            hasFailed = !device.has(Bug.GOES_ON_AFTER_REFUSAL);
            acknowledge(packet.psn(), refusal.syndrome);
        }
    }

    private void onGap(Packet packet) throws Refusal {
        if (device.has(Bug.EXECUTES_WRITES_AHEAD) && packet.opcode() == Opcode.RC_WRITE_ONLY) {
            store(offsetOf(packet, Access.REMOTE_WRITE, packet.dmaLength()), packet);
        }
        if (!hasNaked || device.has(Bug.NAKS_EVERY_PACKET_AFTER_GAP)) {
            hasNaked = true;
            acknowledge(device.has(Bug.NAKS_RECEIVED_PSN) ? packet.psn() : expected, Syndrome.NAK_SEQUENCE);
        }
    }

    private void onDuplicate(Packet packet) throws Refusal {
        if (packet.opcode() == Opcode.RC_READ_REQUEST) {
            if (!device.has(Bug.IGNORES_DUPLICATE_READS)) {
                long offset = offsetOf(packet, Access.REMOTE_READ, packet.dmaLength());
                respondToRead(packet, device.has(Bug.RESUMES_READ_FROM_START) ? lastReadAddress : offset);
            }
        } else if (packet.opcode().has(Header.ATOMIC_ETH)) {
            respondToAtomic(
                    packet,
                    device.has(Bug.EXECUTES_DUPLICATE_ATOMICS)
                            ? atomic(packet)
                            : atomicResults.getOrDefault(packet.psn(), 0L));
        } else if (!device.has(Bug.IGNORES_DUPLICATES)) {
            if (device.has(Bug.EXECUTES_DUPLICATE_WRITES) && packet.opcode() == Opcode.RC_WRITE_ONLY) {
                store(offsetOf(packet, Access.REMOTE_WRITE, packet.dmaLength()), packet);
            }
            acknowledge(expected - 1, Syndrome.ACK, device.has(Bug.DUPLICATE_ACK_HAS_MSN_ZERO) ? 0 : msn);
        }
    }

    private void execute(Packet packet) throws Refusal {
        Opcode opcode = packet.opcode();
        hasNaked &= device.has(Bug.NAKS_ONLY_FIRST_GAP);
        require(
                device.has(Bug.NO_OPCODE_CHECK) || inProgress == (opcode.startsMessage() ? null : opcode.kind()),
                Syndrome.NAK_INVALID_REQUEST);
        if ((opcode.kind() == Kind.SEND || opcode.has(Header.IMMDT)) && profile.receiveBytes == 0) {
            hasNaked = true;
            acknowledge(expected, Syndrome.rnrNak(12));
            expected = Psn.add(expected, device.has(Bug.RNR_TAKES_PSN) ? 1 : 0);
            return;
        }
        if (opcode.kind() == Kind.READ) {
            lastReadAddress = offsetOf(packet, Access.REMOTE_READ, packet.dmaLength());
            msn++;
            int packets = respondToRead(packet, lastReadAddress);
            expected = Psn.add(expected, device.has(Bug.READ_TAKES_ONE_PSN) ? 1 : packets);
            return;
        }
        if (opcode.has(Header.ATOMIC_ETH)) {
            atomicResults.put(packet.psn(), atomic(packet));
            msn++;
            respondToAtomic(packet, atomicResults.get(packet.psn()));
        } else {
            place(packet);
            msn += opcode.endsMessage() || device.has(Bug.MSN_COUNTS_PACKETS) ? 1 : 0;
            if (packet.ackRequested() && (opcode.endsMessage() || !device.has(Bug.ACKS_ONLY_LAST_PACKETS))) {
                acknowledge(device.has(Bug.ACKS_NEXT_PSN) ? expected + 1 : expected, Syndrome.ACK);
            }
        }
        expected = Psn.add(expected, 1);
    }

    private void place(Packet packet) throws Refusal {
        Opcode opcode = packet.opcode();
        int bytes = packet.payloadBytes();
        boolean fitsMtu = opcode.endsMessage()
                ? (bytes <= Profile.MTU && (bytes > 0 || opcode.startsMessage()))
                : bytes == Profile.MTU;
        require(fitsMtu || device.has(Bug.NO_MTU_CHECK), Syndrome.NAK_INVALID_REQUEST);
        if (opcode.startsMessage()) {
            remaining = opcode.kind() == Kind.SEND ? profile.receiveBytes : packet.dmaLength();
            address = opcode.kind() == Kind.SEND ? 0 : offsetOf(packet, Access.REMOTE_WRITE, remaining);
        }
        boolean endsWrite = opcode.kind() == Kind.WRITE && opcode.endsMessage();
        boolean fits = endsWrite ? bytes == remaining : bytes <= remaining;
        require(fits || (device.has(Bug.NO_OPCODE_CHECK) && inProgress == null), Syndrome.NAK_INVALID_REQUEST);
        store(address, packet);
        address += bytes;
        remaining -= bytes;
        inProgress = opcode.endsMessage() ? null : opcode.kind();
    }

    private void store(long offset, Packet packet) {
        int bytes = packet.payloadBytes() + (device.has(Bug.STORES_PAD) ? packet.padBytes() : 0);
        memory.put((int) offset, packet.buffer().copyOfRange(packet.payloadOffset(), bytes));
    }

    private long atomic(Packet packet) throws Refusal {
        require(packet.remoteAddress() % 8 == 0, Syndrome.NAK_INVALID_REQUEST);
        int offset = (int) offsetOf(packet, Access.REMOTE_ATOMIC, Long.BYTES);
        long value = memory.getLong(offset);
        if (packet.opcode() == Opcode.RC_FETCH_AND_ADD) {
            memory.putLong(
                    offset, value + (device.has(Bug.ADDS_32_BITS) ? (int) packet.swapOrAdd() : packet.swapOrAdd()));
        } else if (value == packet.compare()) {
            memory.putLong(offset, packet.swapOrAdd());
        }
        return value;
    }

    private long offsetOf(Packet packet, Access right, long bytes) throws Refusal {
        require(profile.rights.contains(right), Syndrome.NAK_ACCESS);
        if (bytes == 0) {
            return 0;
        }
        long offset = packet.remoteAddress() - Profile.ADDRESS;
        int key = packet.remoteKey() & (device.has(Bug.COMPARES_24_KEY_BITS) ? 0xFF_FFFF : -1);
        require(key == ModelDevice.KEY || device.has(Bug.NO_KEY_CHECK), Syndrome.NAK_ACCESS);
        require(
                offset >= 0 && offset + (device.has(Bug.CHECKS_ONLY_START_ADDRESS) ? 1 : bytes) <= Profile.MEMORY_BYTES,
                Syndrome.NAK_ACCESS);
        return offset;
    }

    private int respondToRead(Packet request, long offset) {
        int packets = Psn.packetsFor(request.dmaLength(), Profile.MTU);
        for (int i = 0; i < packets; i++) {
            Opcode opcode =
                    Opcode.of(QpType.RC, Kind.READ_RESPONSE, Opcode.Part.of(i == 0, i == packets - 1), false, false);
            int from = (int) offset + i * Profile.MTU;
            byte[] payload = Arrays.copyOfRange(
                    memory.array(), from, (int) Math.min(from + Profile.MTU, offset + request.dmaLength()));
            device.send(opcode, request.psn() + i, payload, writer -> {
                if (opcode.has(Header.AETH)) {
                    writer.aeth(Syndrome.ACK, msn);
                }
            });
        }
        return packets;
    }

    private void respondToAtomic(Packet request, long value) {
        device.send(
                Opcode.RC_ATOMIC_ACK,
                request.psn(),
                new byte[0],
                writer -> writer.aeth(Syndrome.ACK, msn).originalValue(value));
    }

    private void acknowledge(int psn, int syndrome) {
        acknowledge(psn, syndrome, msn);
    }

    /** An ACK has a credit count, as a NIC's does. */
    private void acknowledge(int psn, int syndrome, int messages) {
        device.send(
                Opcode.RC_ACK,
                psn,
                new byte[device.has(Bug.ACK_HAS_PAYLOAD) ? 4 : 0],
                writer -> writer.aeth(syndrome == Syndrome.ACK ? 9 : syndrome, messages));
    }

    private static void require(boolean holds, int syndrome) throws Refusal {
        if (!holds) {
            throw new Refusal(syndrome);
        }
    }
}
