/** The daemon that stands where the kernel's rxe driver would. It has no API: use {@code jrxe run}. */
module io.jrxe.daemon {
    requires io.jrxe;
    requires static org.jspecify;
}
