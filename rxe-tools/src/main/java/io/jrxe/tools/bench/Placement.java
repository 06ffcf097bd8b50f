package io.jrxe.tools.bench;

import java.util.List;

/** Where a trial's server and client run. */
interface Placement {
    enum PeerRole {
        SERVER,
        CLIENT
    }

    ProcessBuilder command(PeerRole role, List<String> words);

    default String serverAddress() {
        return "127.0.0.1";
    }

    /** Wherever the scheduler puts them. */
    Placement UNPINNED = (_, words) -> new ProcessBuilder(words);
}
