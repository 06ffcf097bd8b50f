package io.jrxe.abi.verbs;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.HandleTable;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Grh;
import java.lang.foreign.MemorySegment;

/** {@code struct ibv_ah} and {@code struct ibv_ah_attr}. */
public final class IbvAh extends IbvObject {
    private static final HandleTable<IbvObject> TABLE = new HandleTable<>("ibv_ah", Ibv.Ah.BYTES);
    private static final int FLOW_LABEL_MASK = 0xF_FFFF;

    final AddressHandle handle;

    private IbvAh(IbvPd pd, AddressHandle handle) {
        super(pd.context, TABLE, handle);
        this.handle = handle;
        Ibv.Ah.PD.set(address, pd.address);
    }

    public static IbvAh create(IbvPd pd, long attributes) {
        DeviceQueries.requirePort(Ibv.AhAttr.PORT_NUM.get(attributes));
        return new IbvAh(pd, pd.domain.createAddressHandle(read(attributes)));
    }

    public static IbvAh createFromCompletion(IbvPd pd, long completion, long grh, long port) {
        return new IbvAh(pd, pd.domain.createAddressHandle(replyAddress(pd.context, port, completion, grh)));
    }

    public static IbvAh at(long pointer) {
        return (IbvAh) TABLE.get(pointer);
    }

    /** Returns the address vector for a reply to a received datagram ({@code ibv_init_ah_from_wc}). */
    public static AddressVector replyAddress(IbvContext context, long port, long completion, long grh) {
        DeviceQueries.requirePort(port);
        if ((Ibv.Wc.WC_FLAGS.get(completion) & C.IBV_WC_GRH) == 0) {
            throw ErrnoException.invalid("The completion has no GRH, so its sender is unknown.");
        }
        MemorySegment header = Memory.at(grh, Grh.BYTES);
        Gid sender = Grh.source(header);
        int local = context.device().gids().indexOf(Grh.destination(header));
        return new AddressVector(sender)
                .sourceGidIndex(local >= 0 ? local : context.device().gidIndexToward(sender.address()));
    }

    static AddressVector read(long attributes) {
        if (Ibv.AhAttr.IS_GLOBAL.get(attributes) == 0) {
            throw ErrnoException.invalid(
                    "RoCE addresses by GID, so is_global must be set. The pingpong programs need -g 0.");
        }
        return new AddressVector(Gid.of(Ibv.AhAttr.DGID.get(attributes)))
                .sourceGidIndex(Ibv.AhAttr.SGID_INDEX.get(attributes))
                .flowLabel(Ibv.AhAttr.FLOW_LABEL.get(attributes) & FLOW_LABEL_MASK)
                .hopLimit(Ibv.AhAttr.HOP_LIMIT.get(attributes))
                .trafficClass(Ibv.AhAttr.TRAFFIC_CLASS.get(attributes));
    }

    public static void write(AddressVector vector, long out) {
        Memory.clear(out, Ibv.AhAttr.BYTES);
        Ibv.AhAttr.DGID.set(out, vector.destination().toBytes());
        Ibv.AhAttr.SGID_INDEX.set(out, vector.sourceGidIndex().orElse(0));
        Ibv.AhAttr.FLOW_LABEL.set(out, vector.flowLabel());
        Ibv.AhAttr.HOP_LIMIT.set(out, vector.hopLimit());
        Ibv.AhAttr.TRAFFIC_CLASS.set(out, vector.trafficClass());
        Ibv.AhAttr.IS_GLOBAL.set(out, 1);
        Ibv.AhAttr.PORT_NUM.set(out, DeviceQueries.PORT);
    }

    @Override
    void close() {
        handle.close();
    }
}
