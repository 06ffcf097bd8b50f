package io.jrxe.engine;

import io.jrxe.pool.Element;
import io.jrxe.transport.Route;

/** An address handle. */
public final class Destination extends Element {
    private final Route route;

    public Destination(Route route) {
        this.route = route;
    }

    public Route route() {
        return route;
    }
}
