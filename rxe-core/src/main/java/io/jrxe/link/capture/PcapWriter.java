package io.jrxe.link.capture;

import io.jrxe.verbs.Gid;
import io.jrxe.wire.Datagram;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.IpHeader;
import io.jrxe.wire.Packet;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * Records datagrams in a pcap file, as raw IP with nanosecond time stamps. A socket hides the IP and UDP headers, so
 * they are rebuilt, with the IP ID that the packet's ICRC was made for. A frame keeps its own. {@code %p} in a file
 * name is the process id. Safe for any thread.
 */
public final class PcapWriter implements AutoCloseable {
    private static final int RECORD_HEADER_BYTES = 16;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final CaptureFile file;
    private final ByteBuffer record = ByteBuffer.allocate(RECORD_HEADER_BYTES + CaptureFile.MAX_PACKET_BYTES);
    private final Icrc icrc = new Icrc();
    private final Icrc icrcWithoutDontFragment = new Icrc(true);
    private final Set<Gid> ownSources = new HashSet<>();
    private boolean closed;

    private PcapWriter(CaptureFile file) {
        this.file = file;
    }

    /**
     * Starts a file afresh, unless another writer of this process has it open, in which case they share it.
     *
     * @throws VerbsException if it cannot be written, or another process is writing it
     */
    public static PcapWriter create(Path name) {
        return new PcapWriter(CaptureFile.acquire(name, /* resume= */ false));
    }

    /** As {@link #create}, but keeps what this process wrote there earlier, for a device that is opened again. */
    public static PcapWriter resume(Path name) {
        return new PcapWriter(CaptureFile.acquire(name, /* resume= */ true));
    }

    /** Records a datagram whose ICRC has been written. */
    public synchronized void sent(long epochNanos, Datagram datagram) {
        if (!closed && ownSources.add(datagram.source())) {
            file.recordedSenders().add(datagram.source());
        }
        write(epochNanos, datagram);
    }

    /** Records any datagram, unless its sender writes to this file too: a second copy would look like a resend. */
    public synchronized void received(long epochNanos, Datagram datagram) {
        if (!file.recordedSenders().contains(datagram.source())) {
            write(epochNanos, datagram);
        }
    }

    /** Records a datagram, for a caller that itself sees to it that none is recorded twice. */
    public synchronized void record(long epochNanos, Datagram datagram) {
        write(epochNanos, datagram);
    }

    /** Blocks until all that has been recorded is in the file. */
    public void flush() {
        file.flush();
    }

    /** Blocks while the file is far behind. Whoever records packets calls this now and then, with no lock held. */
    public void awaitRoom() {
        file.awaitRoom();
    }

    private void write(long epochNanos, Datagram datagram) {
        if (closed) {
            return;
        }
        int packetBytes = IpHeader.bytes(datagram) + IpHeader.UDP_BYTES + datagram.length();
        record.putInt(0, (int) (epochNanos / NANOS_PER_SECOND)).putInt(4, (int) (epochNanos % NANOS_PER_SECOND));
        record.putInt(8, packetBytes).putInt(12, packetBytes);
        if (datagram.hasIpHeader()) {
            record.put(RECORD_HEADER_BYTES, datagram.buffer().bytes(), datagram.ipHeaderStart(), packetBytes);
        } else {
            writeWithRebuiltHeaders(datagram);
        }
        file.append(record.array(), RECORD_HEADER_BYTES + packetBytes);
    }

    private void writeWithRebuiltHeaders(Datagram datagram) {
        int udpStart = RECORD_HEADER_BYTES + IpHeader.bytes(datagram);
        int udpBytes = IpHeader.UDP_BYTES + datagram.length();
        writeIpHeader(datagram);
        record.putInt(udpStart, (datagram.sourcePort() << 16) | datagram.destinationPort());
        record.putInt(udpStart + 4, udpBytes << 16);
        record.put(udpStart + IpHeader.UDP_BYTES, datagram.buffer().bytes(), datagram.start(), datagram.length());
        if (!datagram.source().isIpv4()) {
            record.putShort(udpStart + 6, ipv6UdpChecksum(udpStart, udpBytes));
        }
    }

    private void writeIpHeader(Datagram datagram) {
        boolean checkable = datagram.source().isIpv4() && datagram.length() >= Packet.BTH_BYTES + Packet.ICRC_BYTES;
        int id = checkable ? icrc.verify(datagram) : 0;
        if (id != Icrc.MISMATCH) {
            IpHeader.write(datagram, id, record, RECORD_HEADER_BYTES);
            return;
        }
        id = icrcWithoutDontFragment.verify(datagram);
        IpHeader.write(datagram, Math.max(id, 0), record, RECORD_HEADER_BYTES);
        if (id != Icrc.MISMATCH) {
            record.putShort(RECORD_HEADER_BYTES + 6, (short) 0).putShort(RECORD_HEADER_BYTES + 10, (short) 0);
            record.putShort(
                    RECORD_HEADER_BYTES + 10, IpHeader.checksum(record, RECORD_HEADER_BYTES, IpHeader.IPV4_BYTES, 0));
        }
    }

    /** IPv4 allows a checksum of zero, but on IPv6 Wireshark marks it as an error. */
    private short ipv6UdpChecksum(int udpStart, int udpBytes) {
        int addressBytes = 2 * Gid.BYTES;
        int protocol = record.get(RECORD_HEADER_BYTES + 6);
        short checksum =
                IpHeader.checksum(record, udpStart - addressBytes, addressBytes + udpBytes, protocol + udpBytes);
        return checksum == 0 ? -1 : checksum;
    }

    /**
     * Writes out what is buffered.
     *
     * @throws VerbsException if a write failed, now or earlier, so that the file is incomplete
     */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            file.recordedSenders().removeAll(ownSources);
        }
        file.release();
    }
}
