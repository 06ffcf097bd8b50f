package io.jrxe.tools.perftest;

import io.jrxe.tools.cli.Failure;
import io.jrxe.tools.cli.Streams;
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
 * One side of a test, from the opening to the close. The barriers differ between the programs for no reason that
 * matters here, but a stock peer counts them, so each is where it expects one.
 */
final class Session {
    private final Plan plan;
    private final Device device;
    private final Streams streams;
    private final Observer observer;
    private final Printer printer;
    private final boolean client;
    private final SideChannel channel;
    private final Watchdog watchdog;
    private final Control control;
    private final LocalGid gid;
    private final List<Long> sizes;
    private final Rig rig;
    private final Mtu mtu;

    /** The record that is repeated as a barrier: the first QP's, once there is one. */
    private QpRecord token;

    /** Opens the conversation, and sets memory aside for what it settles on. */
    Session(Plan plan, Device device, Arena arena, SideChannel channel, Streams streams, Observer observer) {
        this.plan = plan;
        this.device = device;
        this.channel = channel;
        this.streams = streams;
        this.observer = observer;
        printer = new Printer(plan, streams.out());
        client = plan.peer.isClient();
        watchdog = new Watchdog(device, channel, plan.patience());
        control = new Control(channel, watchdog, plan);
        gid = LocalGid.toward(device, channel.peer(), "-x", plan.gidIndex);
        Control.Agreement agreement = control.open(offeredMtu(plan, gid, streams.err()));
        mtu = agreement.mtu();
        sizes = plan.sizes(mtu);
        rig = new Rig(device, arena, plan, client, sizes.getLast(), agreement.cycleBytes());
        token = new QpRecord(new QpAddress(0, 0, gid.gid()), 0, 0, 0);
    }

    private static Mtu offeredMtu(Plan plan, LocalGid gid, PrintWriter err) {
        int active = gid.activeMtu().bytes();
        int asked = Objects.requireNonNullElse(plan.mtuBytes, active);
        if (asked > active) {
            err.printf(
                    "The interface of %s carries an MTU of %d at most, so that replaces -m %d.%n",
                    gid.gid(), active, asked);
        }
        return Mtu.ofBytes(Math.min(asked, active));
    }

    void run() throws IOException, InterruptedException {
        connect();
        if (plan.verb == Verb.SEND) {
            runSends();
        } else if (plan.latency) {
            runOneSidedLatency();
        } else {
            runOneSidedBandwidth();
        }
        printer.rule();
        close();
    }

    private void connect() throws IOException, InterruptedException {
        if (plan.dataOverCm) {
            new CmLanes(plan, rig).connect(this::barrier);
        } else {
            rig.createQps();
        }
        boolean pathIsCms = plan.dataOverCm && plan.type == QpType.RC;
        printer.settings(
                device.name(), pathIsCms ? rig.lane(0).qp().query().pathMtu() : mtu, gid.index(), rig.readDepth());
        List<QpRecord> own = rig.records(gid.gid());
        token = own.getFirst();
        barrierIf(plan.latency && plan.verb != Verb.SEND);
        List<QpRecord> peer = swap(own);
        if (!plan.dataOverCm) {
            requireDistinct(peer);
            rig.connect(gid, mtu, own, peer);
        }
        rig.aimAt(peer);
        barrierIf(plan.verb == Verb.SEND);
        printer.addresses("local", own);
        printer.addresses("remote", swap(own));
        barrierIf(plan.verb != Verb.SEND);
    }

    private List<QpRecord> swap(List<QpRecord> own) {
        return own.stream().map(control::swap).toList();
    }

    /** A peer with fewer QPs repeats itself. */
    private static void requireDistinct(List<QpRecord> peer) {
        long distinct =
                peer.stream().map(each -> each.qp().qpNumber()).distinct().count();
        if (distinct < peer.size()) {
            throw new Failure(
                    "The peer has %d QPs, and this side %d. Give both the same -q.".formatted(distinct, peer.size()));
        }
    }

    private void runSends() {
        printer.columns();
        for (long bytes : sizes) {
            barrier();
            Result own = measure(bytes);
            report(plan.bidirectional && !plan.timed() ? withPeers(own) : own);
            barrierIf(plan.allSizes && !plan.latency);
        }
    }

    private void runOneSidedLatency() {
        if (plan.sends(client)) {
            printer.columns();
            sizes.forEach(bytes -> report(measure(bytes)));
        }
    }

    private void runOneSidedBandwidth() {
        printer.columns();
        if (plan.bidirectional) {
            for (long bytes : sizes) {
                barrier();
                Result own = measure(bytes);
                barrierIf(plan.allSizes);
                report(withPeers(own));
            }
        } else if (client) {
            Result last = Bandwidth.NONE;
            for (long bytes : sizes) {
                last = measure(bytes);
                report(last);
            }
            barrier();
            control.tell((Bandwidth) last, plan.gigabits);
        } else {
            observer.onStart();
            barrier();
            report(control.swap(Bandwidth.NONE, plan.gigabits));
        }
    }

    private Result measure(long bytes) {
        Measurement measurement = Measurement.of(plan, rig, client, bytes, plan.schedule());
        observer.onStart();
        rig.poller().run(measurement, watchdog);
        if (measurement instanceof Flood flood && flood.lost() > 0) {
            streams.err()
                    .printf(
                            "%d messages of %d bytes did not arrive. %s neither waits for the receiver nor resends.%n",
                            flood.lost(), bytes, plan.type);
        }
        return measurement.result();
    }

    private Bandwidth withPeers(Result own) {
        var bandwidth = (Bandwidth) own;
        return bandwidth.plus(control.swap(bandwidth, plan.gigabits));
    }

    private void report(Result result) {
        printer.row(result);
        observer.onResult(result);
    }

    private void close() throws InterruptedException {
        boolean hasFarewell = !(plan.latency && plan.verb == Verb.WRITE);
        barrierIf(hasFarewell);
        if (hasFarewell && channel instanceof TcpChannel tcp) {
            tcp.finish();
        } else {
            watchdog.linger();
        }
    }

    private void barrierIf(boolean expected) {
        if (expected) {
            barrier();
        }
    }

    private void barrier() {
        control.swap(token);
    }
}
