package io.jrxe.abi.cm;

import io.jrxe.abi.c.Memory;
import io.jrxe.abi.verbs.Context;
import io.jrxe.abi.verbs.Pd;
import io.jrxe.abi.verbs.ProcessDevice;
import io.jrxe.abi.verbs.Relay;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What all IDs of the process share: one channel of the API, whose events are sorted into the program's channels, and
 * the context and default protection domain that librdmacm keeps for each device.
 */
public final class Manager {
    /**
     * Guards which channel an ID reports to. The device's callbacks take it, so no call that can wait is made under it.
     */
    static final Object ROUTING = new Object();

    private static final Map<CmId, Id> IDS = new ConcurrentHashMap<>();

    private static @Nullable CmChannel channel;
    private static @Nullable Context context;
    private static long defaultPd;

    private Manager() {}

    static synchronized CmId createId(PortSpace space) {
        if (channel == null) {
            channel = ProcessDevice.get().createCmChannel();
            Relay.start(channel, Manager::route);
        }
        return channel.createId(space);
    }

    static synchronized Context context() {
        if (context == null || !context.isOpen()) {
            context = Context.open(ProcessDevice.get());
        }
        return context;
    }

    static synchronized long defaultPd() {
        if (!Pd.isLive(defaultPd)) {
            defaultPd = Pd.allocate(context()).address();
        }
        return defaultPd;
    }

    public static long devices(long countOut) {
        return Memory.listOf(context().address(), countOut);
    }

    static void register(Id id) {
        IDS.put(id.cmId, id);
    }

    static void unregister(Id id) {
        IDS.remove(id.cmId);
    }

    private static void route(CmEvent event) {
        CmId listening = event.listener();
        synchronized (ROUTING) {
            Id owner = IDS.get(listening == null ? event.id() : listening);
            if (owner != null) {
                owner.channel.add(
                        listening == null
                                ? Event.of(event, owner, null)
                                : Event.of(event, owner.child(event.id()), owner));
                return;
            }
        }
        if (listening != null) {
            // The listener has just been destroyed. Closing may wait, which a callback must not.
            Thread.ofPlatform().daemon().name("jrxe-reject").start(event.id()::close);
        }
    }
}
