/** What RDMA programs are written against: verbs, the connection manager, and endpoints on top of both. */
@SuppressWarnings("module") // The device is compiled after this module.
module io.jrxe.verbs {
    requires static org.jspecify;

    exports io.jrxe.verbs;
    exports io.jrxe.verbs.cm;
    exports io.jrxe.verbs.endpoint;
    exports io.jrxe.verbs.internal to
            io.jrxe;
}
