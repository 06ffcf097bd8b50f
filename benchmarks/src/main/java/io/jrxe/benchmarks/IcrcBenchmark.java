package io.jrxe.benchmarks;

import io.jrxe.wire.Datagram;
import io.jrxe.wire.Icrc;
import io.jrxe.wire.Opcode;
import io.jrxe.wire.Packet;
import io.jrxe.wire.PacketBuffer;
import io.jrxe.wire.PacketWriter;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** Writes a packet's ICRC, and verifies an ICRC whose IP ID has to be solved for. */
public class IcrcBenchmark extends Nanoseconds {
    private static final int IP_ID = 7;

    private final Icrc icrc = new Icrc();
    private final Datagram datagram = new Datagram();

    @Setup
    public void writePacket() {
        PacketBuffer buffer = PacketBuffer.allocateDirect(Packet.MAX_BYTES);
        int length = new PacketWriter()
                .begin(buffer, 0, Opcode.RC_SEND_ONLY, 0x11, 0, payloadBytes)
                .length();
        datagram.payload(buffer, 0, length).from(HERE, Packet.UDP_PORT).to(HERE, Packet.UDP_PORT);
        writeIcrc();
    }

    @Benchmark
    public void writeIcrc() {
        icrc.write(datagram, IP_ID);
    }

    @Benchmark
    public int verify() {
        return icrc.verify(datagram);
    }
}
