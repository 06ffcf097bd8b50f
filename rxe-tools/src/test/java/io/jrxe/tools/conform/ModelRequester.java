package io.jrxe.tools.conform;

import io.jrxe.tools.conform.session.Connection;
import io.jrxe.verbs.QpType;
import io.jrxe.wire.Header;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Opcode.Kind;
import io.jrxe.wire.Packet;
import io.jrxe.wire.Psn;
import io.jrxe.wire.Syndrome;

/**
 * The requester of {@link ModelDevice}: an endless stream of equal messages, with go-back-N. Positions count from 0.
 */
final class ModelRequester implements ModelDevice.Role {
    private static final int MESSAGES_IN_FLIGHT = 6;
    private static final long TIMEOUT_NANOS = 4096L << Profile.ACK_TIMEOUT;

    private final ModelDevice device;
    private final Profile profile;
    private final boolean isData;
    private final int packets;
    private long acknowledged;
    private long next;
    private long highest;
    private long deadline;
    private long wentBackAt = -1;
    private int retries;
    private int rnrRetries;
    private boolean isInRnrWait;
    private boolean hasFailed;

    ModelRequester(ModelDevice device, Profile profile) {
        this.device = device;
        this.profile = profile;
        this.isData = profile.sends == Kind.WRITE || profile.sends == Kind.SEND;
        this.packets = profile.sends == Kind.FETCH_AND_ADD ? 1 : Psn.packetsFor(Profile.MESSAGE_BYTES, Profile.MTU);
        restartTimer();
        fillWindow();
    }

    private void fillWindow() {
        int depth = isData || device.has(Bug.IGNORES_READ_DEPTH) ? MESSAGES_IN_FLIGHT : Profile.READ_DEPTH;
        while (!hasFailed && !isInRnrWait && next / packets < acknowledged / packets + depth) {
            int index = (int) (next % packets);
            send((int) next + Connection.PSN_BEFORE_WRAP + (device.has(Bug.SKIPS_A_PSN) && next > 1 ? 1 : 0), index);
            next += isData ? 1 : packets - index;
            highest = Math.max(highest, next);
        }
    }

    private void send(int psn, int index) {
        int offset = index * Profile.MTU;
        if (profile.sends == Kind.FETCH_AND_ADD) {
            device.send(Opcode.RC_FETCH_AND_ADD, psn, new byte[0], writer -> writer.atomicEth(0x1000, 1, 1, 0));
        } else if (profile.sends == Kind.READ) {
            long address = 0x1000L + (device.has(Bug.RESUMES_READ_AT_FIRST_ADDRESS) ? 0 : offset);
            device.send(
                    Opcode.RC_READ_REQUEST,
                    psn,
                    new byte[0],
                    writer -> writer.reth(address, 1, Profile.MESSAGE_BYTES - offset));
        } else {
            Opcode opcode =
                    Opcode.of(QpType.RC, profile.sends, Opcode.Part.of(index == 0, index == packets - 1), false, false);
            int bytes = Math.min(Profile.MTU, Profile.MESSAGE_BYTES - offset)
                    - (device.has(Bug.SHORT_MIDDLE_PACKETS) && index == 1 ? 4 : 0);
            device.send(opcode, psn, new byte[bytes], writer -> {
                writer.ackRequested(opcode.endsMessage() && !device.has(Bug.NEVER_ASKS_FOR_ACK));
                if (opcode.has(Header.RETH)) {
                    writer.reth(0x1000, 1, Profile.MESSAGE_BYTES);
                }
            });
        }
    }

    @Override
    public void onPacket(Packet packet) {
        if (hasFailed || !packet.opcode().isResponse()) {
            return;
        }
        long position = acknowledged + Psn.distance(Psn.of(acknowledged + Connection.PSN_BEFORE_WRAP), packet.psn());
        int syndrome = packet.opcode() == Opcode.RC_ACK ? packet.syndrome() : Syndrome.ACK;
        boolean isFatal = Syndrome.isNak(syndrome) && syndrome != Syndrome.NAK_SEQUENCE;
        if (position >= highest && device.has(Bug.TAKES_GHOST_ACKS) && Syndrome.isAck(syndrome)) {
            advanceTo(highest);
        } else if (position < acknowledged || position >= highest) {
            hasFailed = position < acknowledged && isFatal && device.has(Bug.TAKES_STALE_NAKS);
        } else if (isFatal) {
            hasFailed = !device.has(Bug.RETRIES_AFTER_FATAL_NAK);
        } else if (Syndrome.isAck(syndrome)) {
            onAnswer(position, packet.opcode() == Opcode.RC_ACK);
        } else {
            advanceTo(isData ? position : acknowledged);
            onNak(syndrome);
        }
        fillWindow();
    }

    private void onAnswer(long position, boolean isPlainAck) {
        if (isData) {
            long endOfOldest = (acknowledged / packets + 1) * packets;
            advanceTo(device.has(Bug.ACK_COVERS_ONE_MESSAGE) ? Math.min(position + 1, endOfOldest) : position + 1);
        } else if (isPlainAck ? device.has(Bug.ACK_FINISHES_READ) : position == acknowledged) {
            advanceTo(position + 1);
        } else if (wentBackAt != acknowledged && !device.has(Bug.NO_IMPLIED_NAK)) {
            retry();
        }
    }

    private void onNak(int syndrome) {
        if (syndrome == Syndrome.NAK_SEQUENCE) {
            if (!device.has(Bug.IGNORES_SEQUENCE_NAKS)) {
                retry();
            }
            return;
        }
        boolean isLimited =
                profile.rnrRetryCount == 7 ? device.has(Bug.RNR_RETRY_7_IS_SEVEN) : !device.has(Bug.NO_RNR_LIMIT);
        hasFailed = isLimited && rnrRetries++ == profile.rnrRetryCount;
        isInRnrWait = true;
        next = acknowledged;
        boolean skipsWait = (syndrome & 0x1F) == 0 && device.has(Bug.RNR_CODE_0_IS_NO_WAIT);
        deadline = device.now() + (skipsWait ? 0 : Syndrome.rnrDelayNanos(syndrome));
    }

    private void advanceTo(long position) {
        if (position > acknowledged) {
            acknowledged = position;
            next = Math.max(next, position);
            retries = device.has(Bug.RETRIES_NOT_REFILLED) ? retries : 0;
            rnrRetries = 0;
            isInRnrWait = false;
            restartTimer();
        }
    }

    private void retry() {
        hasFailed = retries++ == Profile.RETRY_COUNT + (device.has(Bug.ONE_RETRY_TOO_MANY) ? 1 : 0);
        wentBackAt = acknowledged;
        next = acknowledged;
        restartTimer();
    }

    private void restartTimer() {
        deadline = device.has(Bug.NO_ACK_TIMER) ? Long.MAX_VALUE : device.now() + TIMEOUT_NANOS;
    }

    @Override
    public void onTime() {
        if (isInRnrWait) {
            isInRnrWait = false;
            restartTimer();
        } else {
            retry();
        }
        fillWindow();
    }

    @Override
    public long deadline() {
        return hasFailed ? Long.MAX_VALUE : deadline;
    }
}
