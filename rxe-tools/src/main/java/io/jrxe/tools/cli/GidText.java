package io.jrxe.tools.cli;

import io.jrxe.verbs.Gid;

/** Writes a GID as the stock programs do, which is with C's {@code inet_ntop}. */
public final class GidText {
    private GidText() {}

    public static String of(Gid gid) {
        if (gid.isIpv4()) {
            return "::ffff:" + gid;
        }
        // With a colon on either side of every group, a run of zeros looks the same wherever it is.
        String padded = ":" + gid + ":";
        for (int groups = 8; groups >= 2; groups--) {
            String zeros = ":" + "0:".repeat(groups);
            if (padded.contains(zeros)) {
                return padded.replaceFirst(zeros, "::").replaceAll("^:(?!:)|(?<!:):$", "");
            }
        }
        return gid.toString();
    }
}
