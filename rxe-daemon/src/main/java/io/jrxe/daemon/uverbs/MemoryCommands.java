package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.AccessBits;
import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Ibv;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.abi.Uverbs.RegMr;
import io.jrxe.daemon.abi.Uverbs.RegMrResponse;
import io.jrxe.daemon.abi.Uverbs.ReregMr;
import io.jrxe.daemon.abi.Uverbs.ReregMrResponse;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.memory.ProcessBacking;
import io.jrxe.memory.AccessFlags;
import io.jrxe.memory.Mr;
import io.jrxe.memory.Pd;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.util.Set;

/** The commands for PDs, MRs and MWs. */
final class MemoryCommands {
    /** With this length, and a start of 0, an on-demand region covers the whole address space. */
    private static final long IMPLICIT_LENGTH = -1;

    private final UverbsContext context;

    MemoryCommands(UverbsContext context) {
        this.context = context;
    }

    void allocatePd(Request request) {
        UserPd pd = context.create(
                request,
                "PD",
                context.pds,
                handle -> new UserPd(handle, context.pools().pds.add(new Pd())));
        ByteBuffer out = Field.struct(Uverbs.AllocPdResponse.BYTES);
        Uverbs.AllocPdResponse.PD_HANDLE.put(out, pd.handle);
        request.respond(out);
    }

    void deallocatePd(Request request) {
        context.destroy(request, context.pds, context.pds.get(Uverbs.DeallocPd.PD_HANDLE.getInt(request.body)));
    }

    void register(Request request) {
        ByteBuffer in = request.body;
        UserPd pd = context.pds.get(RegMr.PD_HANDLE.getInt(in));
        int accessBits = RegMr.ACCESS_FLAGS.getInt(in);
        long iova = RegMr.HCA_VA.get(in);
        UserMr.Memory memory = open(request.call, RegMr.START.get(in), RegMr.LENGTH.get(in), iova, accessBits);
        UserMr mr;
        try {
            mr = context.create(request, "MR", context.mrs, handle -> {
                Mr region = context.pools()
                        .keys
                        .register(
                                pd.pd,
                                memory.backing,
                                addressOf(iova, accessBits),
                                AccessFlags.of(AccessBits.toSet(accessBits)));
                return new UserMr(handle, region, pd, memory, iova, accessBits);
            });
        } catch (RuntimeException e) {
            memory.release();
            throw e;
        }
        ByteBuffer out = Field.struct(RegMrResponse.BYTES);
        RegMrResponse.MR_HANDLE.put(out, mr.handle);
        RegMrResponse.LKEY.put(out, mr.region.key());
        RegMrResponse.RKEY.put(out, mr.region.key());
        request.respond(out);
    }

    private static long addressOf(long iova, int accessBits) {
        return AccessBits.toSet(accessBits).contains(Access.ZERO_BASED) ? 0 : iova;
    }

    /** Checks a range of the calling process, as Linux does when it pins one. */
    private UserMr.Memory open(Call call, long start, long givenLength, long iova, int accessBits) {
        boolean onDemand = (accessBits & Ibv.IBV_ACCESS_ON_DEMAND) != 0;
        long length = onDemand && start == 0 && givenLength == IMPLICIT_LENGTH ? Long.MAX_VALUE : givenLength;
        check(call, start, length, accessBits);
        if (AccessBits.toSet(accessBits).contains(Access.FLUSH_PERSISTENT)) {
            context.files.checkRoomForDescriptor();
        }
        var memory = new UserMr.Memory(call.client(), context.quota, start, length, onDemand);
        try {
            memory.prepareFor(addressOf(iova, accessBits), AccessBits.toSet(accessBits));
            return memory;
        } catch (RuntimeException e) {
            memory.release();
            throw e;
        }
    }

    private static void check(Call call, long start, long length, int accessBits) {
        Mr.checkAccess(AccessFlags.of(AccessBits.toSet(AccessBits.checkKnown(accessBits))));
        if (length == 0 && start % RingFile.PAGE_BYTES == 0) {
            throw Errno.invalid("A region of no bytes at the start of a page has no page, so it cannot be registered.");
        }
        if (start < 0 || length < 0 || start + length < 0) {
            throw Errno.invalid(
                    "%s bytes at 0x%x reach beyond the address space.".formatted(Long.toUnsignedString(length), start));
        }
        boolean writable = (accessBits & AccessBits.of(Set.of(Access.LOCAL_WRITE, Access.WINDOW_BIND))) != 0;
        if ((accessBits & Ibv.IBV_ACCESS_ON_DEMAND) == 0 && length > 0 && !call.canRegister(start, length, writable)) {
            throw new Errno(
                    Errno.EFAULT,
                    "Cannot register %d bytes at 0x%x: a part is not mapped, lies past the end of its file, or is not %s."
                            .formatted(length, start, writable ? "writable" : "readable"));
        }
    }

    /** The keys stay, and a failure leaves the region as it was. */
    void reregister(Request request) {
        ByteBuffer in = request.body;
        UserMr mr = context.mrs.get(ReregMr.MR_HANDLE.getInt(in));
        int flags = ReregMr.FLAGS.getInt(in);
        context.pools().checkUnused(mr.region, "reregister");
        UserPd pd = (flags & Ibv.IBV_REREG_MR_CHANGE_PD) == 0 ? mr.pd : context.pds.get(ReregMr.PD_HANDLE.getInt(in));
        int accessBits =
                (flags & Ibv.IBV_REREG_MR_CHANGE_ACCESS) == 0 ? mr.accessBits : ReregMr.ACCESS_FLAGS.getInt(in);
        ProcessBacking old = mr.memory.backing;
        boolean moves = (flags & Ibv.IBV_REREG_MR_CHANGE_TRANSLATION) != 0;
        long iova = moves ? ReregMr.HCA_VA.get(in) : mr.iova;
        if (moves || accessBits != mr.accessBits) {
            UserMr.Memory memory = open(
                    request.call,
                    moves ? ReregMr.START.get(in) : old.start(),
                    moves ? ReregMr.LENGTH.get(in) : old.length(),
                    iova,
                    accessBits);
            mr.memory.release();
            mr.memory = memory;
        }
        mr.pd = pd;
        mr.iova = iova;
        mr.accessBits = accessBits;
        mr.region.setMemory(
                pd.pd, mr.memory.backing, addressOf(iova, accessBits), AccessFlags.of(AccessBits.toSet(accessBits)));
        ByteBuffer out = Field.struct(ReregMrResponse.BYTES);
        ReregMrResponse.LKEY.put(out, mr.region.key());
        ReregMrResponse.RKEY.put(out, mr.region.key());
        request.respond(out);
    }

    /** Where other objects give EBUSY, an MR with a bound window gives EINVAL on Linux. */
    void deregister(Request request) {
        try {
            context.destroy(request, context.mrs, context.mrs.get(Uverbs.DeregMr.MR_HANDLE.getInt(request.body)));
        } catch (VerbsException busy) {
            throw Errno.invalid(String.valueOf(busy.getMessage()));
        }
    }

    void allocateWindow(Request request) {
        UserPd pd = context.pds.get(Uverbs.AllocMw.PD_HANDLE.getInt(request.body));
        MemoryWindow.Type type = switch (Uverbs.AllocMw.MW_TYPE.getInt(request.body)) {
            case Ibv.IBV_MW_TYPE_1 -> MemoryWindow.Type.TYPE_1;
            case Ibv.IBV_MW_TYPE_2 -> MemoryWindow.Type.TYPE_2;
            default -> throw Errno.invalid("A window is of type 1 or 2.");
        };
        UserMw mw = context.create(
                request,
                "MW",
                context.mws,
                handle -> new UserMw(handle, context.pools().keys.allocateWindow(pd.pd, type)));
        ByteBuffer out = Field.struct(Uverbs.AllocMwResponse.BYTES);
        Uverbs.AllocMwResponse.MW_HANDLE.put(out, mw.handle);
        Uverbs.AllocMwResponse.RKEY.put(out, mw.window.key());
        request.respond(out);
    }

    void deallocateWindow(Request request) {
        context.destroy(request, context.mws, context.mws.get(Uverbs.DeallocMw.MW_HANDLE.getInt(request.body)));
    }
}
