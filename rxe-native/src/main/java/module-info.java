/** libibverbs and librdmacm on the Java device, for unmodified C programs. It has no API: use {@code jrxe run}. */
@SuppressWarnings("module") // The tools are compiled after this module.
module io.jrxe.abi {
    requires io.jrxe;
    requires static org.jspecify;

    exports io.jrxe.abi.launch to
            io.jrxe.tools;
}
