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
 * The state that all IDs of the process share. There is one Java CM channel, whose events are routed to the program's
 * channels. As in librdmacm, there is also one context and one default protection domain.
 */
public final class RdmaCmGlobals {
    /** Guards the assignment of IDs to channels. The device's callbacks take it, so nothing may block under it. */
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
            // The listener has just been destroyed, so reject the request. That may block, which a callback must not.
            Thread.ofPlatform().daemon().name("jrxe-reject").start(event.id()::close);
        }
    }
}
