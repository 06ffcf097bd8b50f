/** A RoCEv2 device in user space, on real sockets or in simulation. */
@SuppressWarnings("module") // The tools and the workload are compiled after this module.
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
    exports io.jrxe.link to
            io.jrxe.workload;
    exports io.jrxe.sim.virtual to
            io.jrxe.workload;
    exports io.jrxe.link.capture to
            io.jrxe.tools;
    exports io.jrxe.link.choice to
            io.jrxe.tools;
    exports io.jrxe.host to
            io.jrxe.tools;
    exports io.jrxe.wire to
            io.jrxe.tools;
    exports io.jrxe.wire.cm to
            io.jrxe.tools;
}
