package io.jrxe.verbs;

/** An asynchronous event ({@code struct ibv_async_event}) that concerns a whole device, or its port. */
public interface DeviceEvent {
    /** The event type, named as in {@code enum ibv_event_type}. Later releases may add types. */
    enum Type {
        /** The port is down, and nothing is sent or received. QPs keep their states until their retries are spent. */
        PORT_ERR,
        /** The port is up again. */
        PORT_ACTIVE,
        /** The device has failed, and its QPs are in ERR. Close it, and open another. */
        DEVICE_FATAL,
        /** An address has been added to the GID table, or one of its addresses has gone or come back. */
        GID_CHANGE,
        /** {@link Device#activeMtu} has changed for some GID. Linux has no such event. */
        MTU_CHANGE
    }

    /** Returns the event type. */
    Type type();

    /** Returns a human-readable description of the cause. */
    String explain();
}
