package io.jrxe.device;

import io.jrxe.memory.Pd;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.wire.Flow;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

final class RxeProtectionDomain extends VerbsHandle implements ProtectionDomain {
    private final Pd pd;

    RxeProtectionDomain(DeviceContext context, Pd pd) {
        super(context);
        this.pd = pd;
    }

    @Override
    Pd object() {
        return pd;
    }

    @Override
    public Device device() {
        return context.device;
    }

    @Override
    public MemoryRegion register(MemorySegment memory, Set<Access> access) {
        return call(() -> register(memory, context.addressFor(memory), access));
    }

    @Override
    public MemoryRegion register(MemorySegment memory, long address, Set<Access> access) {
        return create("MR", () -> new RxeMemoryRegion(context, pd, memory, address, access));
    }

    @Override
    public MemoryWindow allocateWindow(MemoryWindow.Type type) {
        Objects.requireNonNull(type, "type");
        return create(
                "MW", () -> new RxeMemoryWindow(context, context.pools().keys.allocateWindow(pd, type)));
    }

    @Override
    public QueuePair createQp(QpSpec spec) {
        return create("QP", () -> new RxeQueuePair(context, pd, spec.copy()));
    }

    @Override
    public SharedReceiveQueue createSrq(int depth, int maxEntries) {
        return create("SRQ", () -> new RxeSharedReceiveQueue(context, pd, depth, maxEntries));
    }

    @Override
    public AddressHandle createAddressHandle(AddressVector destination) {
        Flow flow = context.flowOf(destination);
        return create("AH", () -> new RxeAddressHandle(context, pd, flow));
    }

    private <T> T create(String what, Supplier<T> constructor) {
        return call(() -> runtime.create(what, constructor));
    }
}
