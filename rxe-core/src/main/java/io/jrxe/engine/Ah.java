package io.jrxe.engine;

import io.jrxe.pool.VerbsObject;
import io.jrxe.transport.path.Route;

/** An address handle. */
public final class Ah extends VerbsObject {
    private final Route route;

    public Ah(Route route) {
        this.route = route;
    }

    public Route route() {
        return route;
    }
}
