package io.jrxe.device;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.AsyncEvent;

record RxeAsyncEvent(AsyncEvent.Type type, AutoCloseable source, Cause cause) implements AsyncEvent {
    @Override
    public String explain() {
        return type + " on " + source + ". " + cause.explain();
    }

    @Override
    public String toString() {
        return explain();
    }
}
