package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Ioctl;
import io.jrxe.daemon.abi.RxeAbi;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.memory.OnDemandBacking;
import io.jrxe.daemon.memory.ProcessMemory;
import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.MemoryFault;
import io.jrxe.memory.Mr;
import java.nio.ByteBuffer;

/**
 * {@code ibv_advise_mr}, the one call of the provider that exists only as an ioctl. The daemon keeps no page tables that
 * could be filled ahead, so the advice is only checked.
 */
final class AdviseMr {
    private static final int MAX_ATTRIBUTES = 8;

    private AdviseMr() {}

    static void run(UverbsContext context, Call call) {
        ProcessMemory memory = call.client().memory();
        ByteBuffer header = memory.copyIn(call.address(), Ioctl.Header.BYTES);
        if (Ioctl.Header.OBJECT_ID.get(header) != Ioctl.UVERBS_OBJECT_MR
                || Ioctl.Header.METHOD_ID.get(header) != Ioctl.UVERBS_METHOD_ADVISE_MR) {
            throw new Errno(Errno.ENOTTY, "The device takes this command only through write.");
        }
        call.name("ibv_advise_mr");
        int count = Errno.checkRange("The number of attributes", Ioctl.Header.NUM_ATTRS.get(header), 1, MAX_ATTRIBUTES);
        ByteBuffer attributes = memory.copyIn(call.address() + Ioctl.Header.BYTES, count * Ioctl.Attribute.BYTES);
        UserPd pd = context.pds.get(
                (int) Ioctl.Attribute.DATA.get(attributes, find(attributes, Ioctl.UVERBS_ATTR_ADVISE_MR_PD_HANDLE)));
        int advice = (int) Ioctl.Attribute.DATA.get(attributes, find(attributes, Ioctl.UVERBS_ATTR_ADVISE_MR_ADVICE));
        if (advice < 0 || advice > Ioctl.IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT) {
            throw new Errno(Errno.EOPNOTSUPP, "The advice " + advice + " is unknown.");
        }
        int list = find(attributes, Ioctl.UVERBS_ATTR_ADVISE_MR_SGE_LIST);
        for (int at = 0;
                at + RxeAbi.Sge.BYTES <= Ioctl.Attribute.LEN.getInt(attributes, list);
                at += RxeAbi.Sge.BYTES) {
            ByteBuffer sge = memory.copyIn(Ioctl.Attribute.DATA.get(attributes, list) + at, RxeAbi.Sge.BYTES);
            check(context, pd, sge, /* writes= */ advice == Ioctl.IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_WRITE);
        }
    }

    private static int find(ByteBuffer attributes, int id) {
        for (int at = 0; at < attributes.capacity(); at += Ioctl.Attribute.BYTES) {
            if (Ioctl.Attribute.ATTR_ID.getInt(attributes, at) == id) {
                return at;
            }
        }
        throw Errno.invalid("The ioctl lacks attribute " + id + ".");
    }

    private static void check(UverbsContext context, UserPd pd, ByteBuffer sge, boolean writes) {
        try {
            Mr region = context.pools()
                    .keys
                    .local(
                            pd.pd,
                            RxeAbi.Sge.LKEY.getInt(sge),
                            RxeAbi.Sge.ADDR.get(sge),
                            RxeAbi.Sge.LENGTH.get(sge),
                            writes ? AccessFlags.LOCAL_WRITE : AccessFlags.NONE);
            if (!(region.backing() instanceof OnDemandBacking)) {
                throw Errno.invalid(region + " was not registered with IBV_ACCESS_ON_DEMAND.");
            }
        } catch (MemoryFault fault) {
            throw new Errno(Errno.EFAULT, fault.why().explain());
        }
    }
}
