package io.jrxe.engine;

import io.jrxe.transport.Qp;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.VerbsException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which UD QPs are attached to which multicast groups. */
public final class MulticastTable {
    public static final int MAX_GROUPS = 8192;
    public static final int MAX_QPS_PER_GROUP = 256;

    private final Map<Gid, List<Qp>> members = new LinkedHashMap<>();

    /** Returns false if the QP was attached already (rxe: rxe_attach_mcast). */
    public boolean attach(Gid group, Qp qp) {
        List<Qp> present = membersOf(group);
        if (present.contains(qp)) {
            return false;
        }
        if (present.isEmpty() ? members.size() == MAX_GROUPS : present.size() == MAX_QPS_PER_GROUP) {
            throw new VerbsException(
                    VerbsException.Reason.NO_RESOURCES,
                    "Cannot attach %s to %s: a device holds at most %d groups of %d QPs."
                            .formatted(qp, group, MAX_GROUPS, MAX_QPS_PER_GROUP));
        }
        members.computeIfAbsent(group, _ -> new ArrayList<>()).add(qp);
        return true;
    }

    public void detach(Gid group, Qp qp) {
        List<Qp> present = membersOf(group);
        if (!present.contains(qp)) {
            throw new IllegalArgumentException("Cannot detach %s from %s: it is not attached.".formatted(qp, group));
        }
        present.remove(qp);
        if (present.isEmpty()) {
            members.remove(group);
        }
    }

    public List<Gid> groupsOf(Qp qp) {
        return members.keySet().stream()
                .filter(group -> membersOf(group).contains(qp))
                .toList();
    }

    public List<Qp> membersOf(Gid group) {
        return members.getOrDefault(group, List.of());
    }
}
