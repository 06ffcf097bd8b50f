/** The seeded random workload and its model. It has no API: use {@code jrxe simulate}. */
@SuppressWarnings("module") // The tools are compiled after this module.
module io.jrxe.workload {
    requires transitive io.jrxe;
    requires static org.jspecify;

    exports io.jrxe.workload to
            io.jrxe.tools;
}
