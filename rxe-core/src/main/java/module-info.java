/** A RoCEv2 device in user space, on real sockets or in simulation. */
@SuppressWarnings("module") // The tools, the workload and the daemon are compiled after this module.
module io.jrxe {
    requires transitive io.jrxe.verbs;
    requires static org.jspecify;
    requires io.netty.buffer;
    requires io.netty.common;
    requires io.netty.transport;
    requires java.management;
    requires jdk.jfr;
    requires jdk.net;

    exports io.jrxe;
    exports io.jrxe.config;
    exports io.jrxe.sim;
    exports io.jrxe.device to
            io.jrxe.workload;
    exports io.jrxe.device.raw to
            io.jrxe.tools;
    exports io.jrxe.sim.live to
            io.jrxe.tools;
    exports io.jrxe.sim.script to
            io.jrxe.tools;
    exports io.jrxe.link to
            io.jrxe.daemon,
            io.jrxe.workload;
    exports io.jrxe.sim.virtual to
            io.jrxe.workload;
    exports io.jrxe.link.capture to
            io.jrxe.daemon,
            io.jrxe.tools;
    exports io.jrxe.link.choice to
            io.jrxe.tools;
    exports io.jrxe.control to
            io.jrxe.daemon,
            io.jrxe.tools;
    exports io.jrxe.host to
            io.jrxe.daemon,
            io.jrxe.tools;
    exports io.jrxe.wire to
            io.jrxe.daemon,
            io.jrxe.tools;
    exports io.jrxe.wire.cm to
            io.jrxe.daemon,
            io.jrxe.tools;
    exports io.jrxe.cm to
            io.jrxe.daemon;
    exports io.jrxe.engine to
            io.jrxe.daemon;
    exports io.jrxe.link.faults to
            io.jrxe.daemon;
    exports io.jrxe.link.linux to
            io.jrxe.daemon;
    exports io.jrxe.link.shm to
            io.jrxe.daemon,
            io.jrxe.tools;
    exports io.jrxe.memory to
            io.jrxe.daemon;
    exports io.jrxe.monitor to
            io.jrxe.daemon;
    exports io.jrxe.observe to
            io.jrxe.daemon;
    exports io.jrxe.pool to
            io.jrxe.daemon;
    exports io.jrxe.port to
            io.jrxe.daemon;
    exports io.jrxe.queue to
            io.jrxe.daemon;
    exports io.jrxe.runtime to
            io.jrxe.daemon;
    exports io.jrxe.time to
            io.jrxe.daemon;
    exports io.jrxe.transport to
            io.jrxe.daemon;
    exports io.jrxe.transport.context to
            io.jrxe.daemon;
    exports io.jrxe.transport.path to
            io.jrxe.daemon;
}
