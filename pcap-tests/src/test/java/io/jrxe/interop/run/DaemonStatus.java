package io.jrxe.interop.run;

import java.util.regex.Pattern;

/** The text of {@code jrxe daemon status}. */
record DaemonStatus(String text) {
    long pid() {
        return numberAfter("daemon: process");
    }

    boolean isIdle() {
        return text.contains("programs: 0\nopen files: 0\nobjects: none\n") && !text.contains("device on");
    }

    /** Returns the packets sent and received since the daemon started. */
    long packets() {
        return numberAfter("sent_pkts") + numberAfter("rcvd_pkts");
    }

    /** The status leaves out a counter that is 0. */
    long numberAfter(String name) {
        var match = Pattern.compile("\\b" + name + " (\\d+)").matcher(text);
        return match.find() ? Long.parseLong(match.group(1)) : 0;
    }
}
