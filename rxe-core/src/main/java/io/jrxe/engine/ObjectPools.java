package io.jrxe.engine;

import io.jrxe.memory.KeyTable;
import io.jrxe.memory.Pd;
import io.jrxe.pool.Pool;
import io.jrxe.pool.VerbsObject;
import io.jrxe.queue.Cq;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.transport.Qp;
import io.jrxe.transport.path.Ah;
import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The pools of one device. */
public final class ObjectPools {
    /** The most objects of each kind. */
    public static final int MAX_OBJECTS = 1 << 20;

    /** QP numbers below this are reserved (rxe: RXE_MIN_QP_INDEX). The highest, 0xFFFFFF, stands for multicast. */
    private static final int FIRST_QP = 16;

    private static final int LAST_NUMBER = 0xFF_FFFE;
    private static final int USERS_NAMED = 8;

    public final KeyTable keys;
    public final Pool<Qp> qps;
    public final Pool<ReceiveQueue> srqs;
    public final Pool<Cq> cqs;
    public final Pool<Ah> ahs;
    public final Pool<Pd> pds;

    private final List<Pool<?>> all;

    ObjectPools(SplittableRandom random) {
        keys = new KeyTable(random);
        qps = new Pool<>("QP", FIRST_QP, LAST_NUMBER, MAX_OBJECTS, random);
        srqs = new Pool<>("SRQ", 1, LAST_NUMBER, MAX_OBJECTS, random);
        cqs = new Pool<>("CQ", 1, LAST_NUMBER, MAX_OBJECTS, random);
        ahs = new Pool<>("AH", 1, LAST_NUMBER, MAX_OBJECTS, random);
        pds = new Pool<>("PD", 1, LAST_NUMBER, MAX_OBJECTS, random);
        all = List.of(qps, keys.windows(), keys.regions(), srqs, cqs, ahs, pds);
    }

    /** How many objects have not been cleaned up. */
    public int size() {
        return all.stream().mapToInt(Pool::size).sum();
    }

    /** Throws if other objects depend on this one. The message names them. */
    public void checkUnused(VerbsObject object, String action) {
        if (!object.hasDependants()) {
            return;
        }
        List<String> users = new ArrayList<>();
        for (Pool<?> pool : all) {
            for (VerbsObject candidate : pool.live()) {
                if (candidate.dependsOn(object)) {
                    users.add(candidate.toString());
                }
            }
        }
        String names = String.join(", ", users.subList(0, Math.min(USERS_NAMED, users.size())));
        String others = users.size() > USERS_NAMED ? " and " + (users.size() - USERS_NAMED) + " more" : "";
        throw new VerbsException(
                VerbsException.Reason.BUSY,
                "Cannot %s %s: it is used by %s%s. Close its users first.".formatted(action, object, names, others));
    }

    public void destroyAll() {
        for (Pool<?> pool : all) {
            pool.live().forEach(VerbsObject::destroy);
        }
    }
}
