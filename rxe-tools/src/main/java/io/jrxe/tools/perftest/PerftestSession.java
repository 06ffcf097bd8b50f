package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.Streams;
import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.twin.LocalGid;
import io.jrxe.tools.twin.QpAddress;
import io.jrxe.tools.twin.SideChannel;
import io.jrxe.tools.twin.TcpChannel;
import io.jrxe.tools.twin.Watchdog;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.QpType;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Objects;

/**
 * One side of a test, from the version exchange to the last barrier. Each perftest program has its barriers in
 * different places. A stock peer counts them, so they must be in the same places here.
 */
final class PerftestSession {
    private final PerftestOptions options;
    private final Device device;
    private final Streams streams;
    private final PerftestObserver observer;
    private final PerftestOutput output;
    private final boolean client;
    private final SideChannel channel;
    private final Watchdog watchdog;
    private final ControlProtocol control;
    private final LocalGid gid;
    private final List<Long> sizes;
    private final PerftestResources resources;
    private final Mtu mtu;

    /** The record that is repeated as a barrier: the first QP's, once there is one. */
    private QpRecord barrierRecord;

    /** Exchanges the version and MTU with the peer, and allocates the buffers. */
    PerftestSession(
            PerftestOptions options,
            Device device,
            Arena arena,
            SideChannel channel,
            Streams streams,
            PerftestObserver observer) {
        this.options = options;
        this.device = device;
        this.channel = channel;
        this.streams = streams;
        this.observer = observer;
        output = new PerftestOutput(options, streams.out());
        client = options.peer.isClient();
        watchdog = new Watchdog(device, channel, options.stallTimeout());
        control =
                new ControlProtocol(channel, bytes -> watchdog.await(channel, bytes), client, options.controlOverCm());
        gid = LocalGid.toward(device, channel.peer(), "-x", options.gidIndex);
        ControlProtocol.ExchangedParams params = control.open(offeredMtu(options, gid, streams.err()));
        mtu = params.mtu();
        sizes = options.sizes(mtu);
        resources = new PerftestResources(device, arena, options, client, sizes.getLast(), params.cycleBytes());
        barrierRecord = new QpRecord(new QpAddress(0, 0, gid.gid()), 0, 0, 0);
    }

    private static Mtu offeredMtu(PerftestOptions options, LocalGid gid, PrintWriter err) {
        int active = gid.activeMtu().bytes();
        int asked = Objects.requireNonNullElse(options.mtuBytes, active);
        if (asked > active) {
            err.printf(
                    "The interface of %s carries an MTU of %d at most, so that replaces -m %d.%n",
                    gid.gid(), active, asked);
        }
        return Mtu.ofBytes(Math.min(asked, active));
    }

    void run() throws IOException, InterruptedException {
        connect();
        if (options.verb == Verb.SEND) {
            runSends();
        } else if (options.latency) {
            runOneSidedLatency();
        } else {
            runOneSidedBandwidth();
        }
        output.rule();
        close();
    }

    private void connect() throws IOException, InterruptedException {
        if (options.dataOverCm) {
            new CmQpSetup(options, resources).connect(this::barrier);
        } else {
            resources.createQps();
        }
        boolean mtuFromCm = options.dataOverCm && options.type == QpType.RC;
        output.settings(
                device.name(),
                mtuFromCm ? resources.qp(0).queuePair().query().pathMtu() : mtu,
                gid.index(),
                resources.readDepth());
        List<QpRecord> own = resources.records(gid.gid());
        barrierRecord = own.getFirst();
        barrierIf(options.latency && options.verb != Verb.SEND);
        List<QpRecord> peer = exchange(own);
        if (!options.dataOverCm) {
            requireDistinct(peer);
            resources.connect(gid, mtu, own, peer);
        }
        resources.setRemoteBuffer(peer);
        barrierIf(options.verb == Verb.SEND);
        output.addresses("local", own);
        output.addresses("remote", exchange(own));
        barrierIf(options.verb != Verb.SEND);
    }

    private List<QpRecord> exchange(List<QpRecord> own) {
        return own.stream().map(control::exchange).toList();
    }

    /** A peer with fewer QPs has gone on to a barrier, which repeats its first record. */
    static void requireDistinct(List<QpRecord> peer) {
        long distinct =
                peer.stream().map(each -> each.qp().qpNumber()).distinct().count();
        if (distinct < peer.size()) {
            throw new ToolException(
                    "The peer has %d QPs, and this side %d. Give both the same -q.".formatted(distinct, peer.size()));
        }
    }

    private void runSends() {
        output.columns();
        for (long bytes : sizes) {
            barrier();
            PerftestResult own = measure(bytes);
            report(options.bidirectional && !options.timed() ? plusPeerResult(own) : own);
            barrierIf(options.allSizes && !options.latency);
        }
    }

    private void runOneSidedLatency() {
        if (options.sends(client)) {
            output.columns();
            sizes.forEach(bytes -> report(measure(bytes)));
        }
    }

    private void runOneSidedBandwidth() {
        output.columns();
        if (options.bidirectional) {
            for (long bytes : sizes) {
                barrier();
                PerftestResult own = measure(bytes);
                barrierIf(options.allSizes);
                report(plusPeerResult(own));
            }
        } else if (client) {
            PerftestResult last = BandwidthResult.NONE;
            for (long bytes : sizes) {
                last = measure(bytes);
                report(last);
            }
            barrier();
            control.sendResult((BandwidthResult) last, options.gigabits);
        } else {
            observer.onStart();
            barrier();
            report(control.exchange(BandwidthResult.NONE, options.gigabits));
        }
    }

    private PerftestResult measure(long bytes) {
        Measurement measurement = Measurement.of(options, resources, client, bytes, options.schedule());
        observer.onStart();
        resources.poller().run(measurement, watchdog);
        if (measurement instanceof BandwidthMeasurement bandwidth && bandwidth.lost() > 0) {
            streams.err()
                    .printf(
                            "%d messages of %d bytes did not arrive. %s neither waits for the receiver nor resends.%n",
                            bandwidth.lost(), bytes, options.type);
        }
        return measurement.result();
    }

    private BandwidthResult plusPeerResult(PerftestResult own) {
        var bandwidth = (BandwidthResult) own;
        return bandwidth.plus(control.exchange(bandwidth, options.gigabits));
    }

    private void report(PerftestResult result) {
        output.row(result);
        observer.onResult(result);
    }

    private void close() throws InterruptedException {
        boolean hasFinalBarrier = !(options.latency && options.verb == Verb.WRITE);
        barrierIf(hasFinalBarrier);
        if (hasFinalBarrier && channel instanceof TcpChannel tcp) {
            tcp.finish();
        } else {
            watchdog.drain();
        }
    }

    private void barrierIf(boolean expected) {
        if (expected) {
            barrier();
        }
    }

    private void barrier() {
        control.exchange(barrierRecord);
    }
}
