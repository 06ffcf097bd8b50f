package io.jrxe.tools;

import io.jrxe.tools.cli.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A subcommand by name. Its class is loaded only when it is used, so that the others cost no start-up time. */
record Subcommand(String name, String className, String summary) {
    private static final String PINGPONG = "pingpong.PingPongCommand";
    private static final String PERFTEST = "perftest.PerftestCommand";

    /** The subcommands that have no stock counterpart. */
    static final List<Subcommand> JRXE_ONLY = List.of(
            new Subcommand("demo", "demo.DemoCommand", "Connect two devices, move data and show the packets"),
            new Subcommand("run", "run.RunCommand", "Run an unmodified libibverbs or librdmacm program on jrxe"),
            new Subcommand("daemon", "run.DaemonCommand", "Show or stop the daemon behind 'jrxe run'"),
            new Subcommand("show", "live.ShowCommand", "Show the devices, listeners and QPs of running programs"),
            new Subcommand("faults", "live.FaultsCommand", "Change the fault plan of running programs"),
            new Subcommand(
                    "simulate", "simulate.SimulateCommand", "Check random workloads on a faulty virtual network"),
            new Subcommand("explain", "explain.ExplainCommand", "Tell the story of a RoCEv2 capture"),
            new Subcommand("peer", "peer.PeerCommand", "Connect one QP by hand, and serve or send requests"),
            new Subcommand("conform", "conform.ConformCommand", "Test another device's ACK and retry behaviour"),
            new Subcommand("doctor", "doctor.DoctorCommand", "Check this host, and the way to a peer"),
            new Subcommand("bench", "bench.BenchCommand", "Measure jrxe beside TCP, UDP and UCX"));

    /** The subcommands with the name, flags, output and wire protocol of a program of rdma-core or perftest. */
    static final List<Subcommand> TWINS = List.of(
            new Subcommand("ibv_devices", "info.DevicesCommand", "List the device"),
            new Subcommand("ibv_devinfo", "info.DevinfoCommand", "Describe the device"),
            new Subcommand("rping", "rping.RpingCommand", "Ping with the connection manager, READ and WRITE"),
            new Subcommand("rdma_server", "hello.RdmaServerCommand", "Accept one connection and swap a message"),
            new Subcommand("rdma_client", "hello.RdmaClientCommand", "Connect to rdma_server and swap a message"),
            new Subcommand("ibv_rc_pingpong", PINGPONG, "Ping-pong on a reliable connection"),
            new Subcommand("ibv_uc_pingpong", PINGPONG, "Ping-pong on an unreliable connection"),
            new Subcommand("ibv_ud_pingpong", PINGPONG, "Ping-pong with datagrams"),
            new Subcommand("ibv_srq_pingpong", PINGPONG, "Ping-pong on connections that share a receive queue"),
            new Subcommand("ib_send_bw", PERFTEST, "Measure SEND bandwidth"),
            new Subcommand("ib_send_lat", PERFTEST, "Measure SEND latency"),
            new Subcommand("ib_write_bw", PERFTEST, "Measure WRITE bandwidth"),
            new Subcommand("ib_write_lat", PERFTEST, "Measure WRITE latency"),
            new Subcommand("ib_read_bw", PERFTEST, "Measure READ bandwidth"),
            new Subcommand("ib_read_lat", PERFTEST, "Measure READ latency"),
            new Subcommand("ib_atomic_bw", PERFTEST, "Measure the rate of atomics"),
            new Subcommand("ib_atomic_lat", PERFTEST, "Measure the latency of atomics"));

    static List<Subcommand> all() {
        var all = new ArrayList<>(JRXE_ONLY);
        all.addAll(TWINS);
        return all;
    }

    static Optional<Subcommand> named(String name) {
        return all().stream().filter(each -> each.name.equals(name)).findFirst();
    }

    Tool instantiate() {
        try {
            return Class.forName("io.jrxe.tools." + className)
                    .asSubclass(Tool.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot load the class of " + name, e);
        }
    }
}
