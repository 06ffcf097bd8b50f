package io.jrxe.abi.cm;

import io.jrxe.abi.c.Memory;
import io.jrxe.abi.verbs.EventForwarder;
import io.jrxe.abi.verbs.IbvContext;
import io.jrxe.abi.verbs.IbvPd;
import io.jrxe.abi.verbs.ProcessDevice;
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
public final class RdmaCmGlobals {
    /**
     * Guards which channel an ID reports to. The device's callbacks take it, so no call that can wait is made under it.
     */
    static final Object ROUTING_LOCK = new Object();

    private static final Map<CmId, RdmaCmId> IDS = new ConcurrentHashMap<>();

    private static @Nullable CmChannel channel;
    private static @Nullable IbvContext context;
    private static long defaultPd;

    private RdmaCmGlobals() {}

    static synchronized CmId createId(PortSpace space) {
        if (channel == null) {
            channel = ProcessDevice.get().createCmChannel();
            EventForwarder.start(channel, RdmaCmGlobals::route);
        }
        return channel.createId(space);
    }

    static synchronized IbvContext context() {
        if (context == null || !context.isOpen()) {
            context = IbvContext.open(ProcessDevice.get());
        }
        return context;
    }

    static synchronized long defaultPd() {
        if (!IbvPd.isLive(defaultPd)) {
            defaultPd = IbvPd.allocate(context()).address();
        }
        return defaultPd;
    }

    public static long devices(long countOut) {
        return Memory.listOf(context().address(), countOut);
    }

    static void register(RdmaCmId id) {
        IDS.put(id.cmId, id);
    }

    static void unregister(RdmaCmId id) {
        IDS.remove(id.cmId);
    }

    private static void route(CmEvent event) {
        CmId listening = event.listener();
        synchronized (ROUTING_LOCK) {
            RdmaCmId owner = IDS.get(listening == null ? event.id() : listening);
            if (owner != null) {
                owner.channel.add(
                        listening == null
                                ? RdmaCmEvent.of(event, owner, null)
                                : RdmaCmEvent.of(event, owner.createRequestId(event.id()), owner));
                return;
            }
        }
        if (listening != null) {
            // The listener has just been destroyed. Closing may wait, which a callback must not.
            Thread.ofPlatform().daemon().name("jrxe-reject").start(event.id()::close);
        }
    }
}
