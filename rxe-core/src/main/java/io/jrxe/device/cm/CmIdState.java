package io.jrxe.device.cm;

import io.jrxe.verbs.cm.CmId;
import java.util.List;

/** The state of a CM ID, which decides the calls that it accepts. */
enum CmIdState {
    NEW("it has no address yet"),
    BOUND("it is bound, and has no peer yet"),
    RESOLVED("it is resolved, and has not connected"),
    LISTENING("it is a listener"),
    IN_EXCHANGE("it has had its one request"),
    CLOSED("it is closed");

    private final String description;

    CmIdState(String description) {
        this.description = description;
    }

    void requireOpen(CmId id, String verb) {
        if (this == CLOSED) {
            throw new IllegalStateException("Cannot %s %s: %s.".formatted(verb, id, description));
        }
    }

    void require(CmId id, String verb, String remedy, CmIdState... allowed) {
        requireOpen(id, verb);
        if (!List.of(allowed).contains(this)) {
            throw new IllegalStateException("Cannot %s %s: %s. %s".formatted(verb, id, description, remedy));
        }
    }
}
