package io.jrxe.interop.verbs;

import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * One device, jrxe's or the kernel's, with a PD, a CQ, an SRQ and one region. A test written against this runs with
 * the two in either role. Queue pairs are named by their numbers.
 */
interface Adapter {
    int QUEUE_DEPTH = 256;

    /** All that rxe grants on ordinary memory. */
    Set<Access> REMOTE_RIGHTS =
            Set.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC, Access.FLUSH_GLOBAL);

    static Adapter open(KernelLab lab, RdmaStack side, boolean ipv6, int memoryBytes) {
        Set<Access> rights = EnumSet.of(Access.LOCAL_WRITE, Access.WINDOW_BIND);
        rights.addAll(REMOTE_RIGHTS);
        return side == RdmaStack.KERNEL
                ? lab.closeAfterTest(new KernelAdapter(ipv6, memoryBytes, rights))
                : new JrxeAdapter(side.openDevice(lab, ipv6 ? side.ip6() : side.ip()), memoryBytes, rights);
    }

    Gid gid();

    RemoteRegion memory();

    int localKey();

    void store(long offset, byte[] bytes);

    byte[] load(long offset, int length);

    /** Makes a queue pair on which every request is signalled. */
    int createQp(QpType type, boolean usesSrq);

    void modify(int qp, QpAttributes change);

    QpState state(int qp);

    /** Posts to the queue pair, or to the SRQ if it uses that. */
    void post(int qp, ReceiveRequest request);

    void post(int qp, SendRequest request);

    void postDatagram(int qp, SendRequest request, Gid destination, int destinationQp, int qKey);

    /** Posts the binding of a new window, and returns its key. */
    int postBind(int qp, MemoryWindow.Type type, long offset, long length, Set<Access> rights);

    Optional<AdapterCompletion> poll();

    /** Reads one of the counters that both devices have. The kernel's count from boot. */
    long counter(String name);
}
