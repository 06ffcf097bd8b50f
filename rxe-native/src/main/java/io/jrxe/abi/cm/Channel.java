package io.jrxe.abi.cm;

import io.jrxe.abi.c.EventQueue;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Handles;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.verbs.ProcessDevice;
import java.util.List;

/** {@code struct rdma_event_channel}. */
public final class Channel {
    private static final Handles<Channel> TABLE = new Handles<>("rdma_event_channel", Rdma.EventChannel.BYTES);

    private final EventQueue<Event> events = new EventQueue<>();
    private final long address;

    private Channel() {
        address = TABLE.add(this);
        Rdma.EventChannel.FD.set(address, events.descriptor());
    }

    public static Channel create() {
        // A program takes this as the test of whether RDMA is there at all.
        ProcessDevice.get();
        return new Channel();
    }

    public static Channel at(long pointer) {
        return TABLE.get(pointer);
    }

    public long address() {
        return address;
    }

    void add(Event event) {
        events.add(event);
    }

    /** Takes out the events of an ID, with the requests that reached it and everything about those. */
    List<Event> withdraw(Id id) {
        return events.withdraw(event -> event.id == id || event.id.isUnclaimedRequestOf(id));
    }

    /** Takes the next event, or has C wait for one. */
    Event take(boolean programAcknowledges) {
        Event event;
        synchronized (Manager.ROUTING) {
            event = events.take();
            event.claim(programAcknowledges);
        }
        event.publish();
        return event;
    }

    public void take(long eventOut) {
        Memory.checked(eventOut);
        Field.LONG.set(eventOut, take(true).address());
    }

    public void destroy() {
        events.close();
        TABLE.remove(address);
    }
}
