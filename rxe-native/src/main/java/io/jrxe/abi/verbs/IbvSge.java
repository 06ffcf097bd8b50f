package io.jrxe.abi.verbs;

import io.jrxe.abi.c.ErrnoException;
import io.jrxe.abi.c.Field;
import io.jrxe.abi.c.Ibv;
import io.jrxe.abi.c.Memory;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkRequest;

/** Reads arrays of {@code struct ibv_sge} into requests. */
final class IbvSge {
    private IbvSge() {}

    /** Checks {@code num_sge} before the array is read, so that an invalid count cannot overrun it. */
    static void requireCount(long count, int max) {
        if (count < 0 || count > max) {
            throw ErrnoException.invalid(
                    "The request has " + count + " buffers, but the queue was made for " + max + ".");
        }
    }

    static void add(WorkRequest<?> request, long list, long count, int max) {
        requireCount(count, max);
        for (int i = 0; i < count; i++) {
            long entry = list + (long) i * Ibv.Sge.BYTES;
            request.add(Ibv.Sge.ADDR.get(entry), length(entry), Ibv.Sge.LKEY.get(entry));
        }
    }

    static void addInline(SendRequest request, long list, long count, int max) {
        requireCount(count, max);
        for (int i = 0; i < count; i++) {
            long entry = list + (long) i * Ibv.Sge.BYTES;
            addInline(request, Ibv.Sge.ADDR.get(entry), length(entry));
        }
    }

    static void addInline(SendRequest request, long address, long length) {
        if (length != 0) {
            request.addInline(Memory.ALL, Memory.checked(address), length);
        }
    }

    private static long length(long entry) {
        return Integer.toUnsignedLong(Ibv.Sge.LENGTH.get(entry));
    }

    /** Stores the work request that failed in {@code *bad_wr}. */
    static void setBadWr(long request, long badOut) {
        if (badOut != 0) {
            Field.LONG.set(badOut, request);
        }
    }
}
