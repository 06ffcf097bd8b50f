package io.jrxe.abi.cm;

import io.jrxe.abi.c.FdEventQueue;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Memory;
import io.jrxe.abi.c.Rdma;
import io.jrxe.abi.verbs.ProcessDevice;
import java.util.List;

/** {@code struct rdma_event_channel}. */
public final class RdmaEventChannel {
    private static final HandleTable<RdmaEventChannel> TABLE =
            new HandleTable<>("rdma_event_channel", Rdma.EventChannel.BYTES);

    private final FdEventQueue<RdmaCmEvent> events = new FdEventQueue<>();
    private final long address;

    private RdmaEventChannel() {
        address = TABLE.add(this);
        Rdma.EventChannel.FD.set(address, events.descriptor());
    }

    public static RdmaEventChannel create() {
        // Open the device now, because programs use this call to test whether RDMA is available.
        ProcessDevice.get();
        return new RdmaEventChannel();
    }

    public static RdmaEventChannel at(long pointer) {
        return TABLE.get(pointer);
    }

    public long address() {
        return address;
    }

    void add(RdmaCmEvent event) {
        events.add(event);
    }

    /** Removes an ID's events. For a listener, that includes all events of its undelivered connection requests. */
    List<RdmaCmEvent> removeEvents(RdmaCmId id) {
        return events.removeAll(event -> event.id == id || event.id.isPendingRequestOf(id));
    }

    /** Takes the next event. Throws {@link io.jrxe.abi.c.WouldBlockException} if there is none. */
    RdmaCmEvent take(boolean programAcknowledges) {
        RdmaCmEvent event;
        synchronized (RdmaCmGlobals.ROUTING_LOCK) {
            event = events.take();
            event.markDelivered(programAcknowledges);
        }
        event.createStruct();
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
