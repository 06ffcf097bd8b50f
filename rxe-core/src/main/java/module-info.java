/** A RoCEv2 device in user space, on real sockets or in simulation. */
@SuppressWarnings("module") // The tools are compiled after this module.
module io.jrxe {
    requires transitive io.jrxe.verbs;
    requires static org.jspecify;

    exports io.jrxe.wire to io.jrxe.tools;
}
