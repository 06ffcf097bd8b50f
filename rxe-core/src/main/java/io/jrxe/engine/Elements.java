package io.jrxe.engine;

import io.jrxe.memory.Domain;
import io.jrxe.memory.Keys;
import io.jrxe.pool.Element;
import io.jrxe.pool.Pool;
import io.jrxe.queue.CompletionRing;
import io.jrxe.queue.ReceiveQueue;
import io.jrxe.transport.Qp;
import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The pools of one device. */
public final class Elements {
    /** The most elements of each kind. */
    public static final int LIMIT = 1 << 20;

    /** The lower QP numbers are special, and the highest stands for multicast. */
    private static final int FIRST_QP = 16;

    private static final int LAST_NUMBER = 0xFF_FFFE;
    private static final int USERS_NAMED = 8;

    public final Keys keys;
    public final Pool<Qp> qps;
    public final Pool<ReceiveQueue> srqs;
    public final Pool<CompletionRing> cqs;
    public final Pool<Destination> destinations;
    public final Pool<Domain> domains;

    private final List<Pool<?>> all;

    Elements(SplittableRandom random) {
        keys = new Keys(random);
        qps = new Pool<>("QP", FIRST_QP, LAST_NUMBER, LIMIT, random);
        srqs = new Pool<>("SRQ", 1, LAST_NUMBER, LIMIT, random);
        cqs = new Pool<>("CQ", 1, LAST_NUMBER, LIMIT, random);
        destinations = new Pool<>("AH", 1, LAST_NUMBER, LIMIT, random);
        domains = new Pool<>("PD", 1, LAST_NUMBER, LIMIT, random);
        all = List.of(qps, keys.windows(), keys.regions(), srqs, cqs, destinations, domains);
    }

    /** How many elements have not been cleaned up. */
    public int size() {
        return all.stream().mapToInt(Pool::size).sum();
    }

    /** Throws, naming them, if others depend on the element. */
    public void checkUnused(Element element, String action) {
        if (!element.hasDependants()) {
            return;
        }
        List<String> users = new ArrayList<>();
        for (Pool<?> pool : all) {
            for (Element candidate : pool.live()) {
                if (candidate.dependsOn(element)) {
                    users.add(candidate.toString());
                }
            }
        }
        String names = String.join(", ", users.subList(0, Math.min(USERS_NAMED, users.size())));
        String others = users.size() > USERS_NAMED ? " and " + (users.size() - USERS_NAMED) + " more" : "";
        throw new VerbsException(
                VerbsException.Reason.BUSY,
                "Cannot %s %s: it is used by %s%s. Close its users first.".formatted(action, element, names, others));
    }

    public void retireAll() {
        for (Pool<?> pool : all) {
            pool.live().forEach(Element::retire);
        }
    }
}
