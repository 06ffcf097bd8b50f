package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.SharedReceiveQueue;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/** A jrxe device, through its public API. */
final class JrxeAdapter implements Adapter {
    private final Map<Integer, QueuePair> qps = new HashMap<>();
    private final Device device;
    private final ProtectionDomain pd;
    private final CompletionQueue cq;
    private final SharedReceiveQueue srq;
    private final MemoryRegion region;

    JrxeAdapter(Device device, int memoryBytes, Set<Access> rights) {
        this.device = device;
        pd = device.allocatePd();
        cq = device.createCq(4 * QUEUE_DEPTH);
        srq = pd.createSrq(QUEUE_DEPTH, 4);
        region = pd.register(Arena.ofAuto().allocate(memoryBytes, Long.BYTES), rights);
    }

    @Override
    public Gid gid() {
        return device.gids().getFirst();
    }

    @Override
    public RemoteRegion memory() {
        return region.remote();
    }

    @Override
    public int localKey() {
        return region.localKey();
    }

    @Override
    public void store(long offset, byte[] bytes) {
        region.memory().asSlice(offset).copyFrom(MemorySegment.ofArray(bytes));
    }

    @Override
    public byte[] load(long offset, int length) {
        return region.memory().asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public int createQp(QpType type, boolean usesSrq) {
        var spec = new QpSpec(type, cq).sendDepth(QUEUE_DEPTH).receiveDepth(QUEUE_DEPTH);
        QueuePair qp = pd.createQp(spec.signalAll(true).srq(usesSrq ? srq : null));
        qps.put(qp.number(), qp);
        return qp.number();
    }

    @Override
    public void modify(int qp, QpAttributes change) {
        qps.get(qp).modify(change);
    }

    @Override
    public QpState state(int qp) {
        return qps.get(qp).state();
    }

    @Override
    public void post(int qp, ReceiveRequest request) {
        QueuePair owner = qps.get(qp);
        assertThat(owner.spec().srq() == null ? owner.postReceive(request) : srq.postReceive(request))
                .as("room in the receive queue")
                .isTrue();
    }

    @Override
    public void post(int qp, SendRequest request) {
        assertThat(qps.get(qp).postSend(request)).as("room in the send queue").isTrue();
    }

    @Override
    public void postDatagram(int qp, SendRequest request, Gid destination, int destinationQp, int qKey) {
        post(qp, request.to(pd.createAddressHandle(new AddressVector(destination)), destinationQp, qKey));
    }

    @Override
    public int postBind(int qp, MemoryWindow.Type type, long offset, long length, Set<Access> rights) {
        MemoryWindow window = pd.allocateWindow(type);
        int key = window.nextKey();
        post(qp, new SendRequest().bindWindow(window, key, rights).add(region, offset, length));
        return key;
    }

    @Override
    public Optional<AdapterCompletion> poll() {
        return Optional.ofNullable(cq.poll())
                .map(done -> new AdapterCompletion(
                        done.id(),
                        done.status(),
                        done.operation(),
                        done.length(),
                        done.qpNumber(),
                        done.sourceQpNumber(),
                        done.hasImmediate() ? OptionalInt.of(done.immediate()) : OptionalInt.empty(),
                        done.hasInvalidatedKey() ? OptionalInt.of(done.invalidatedKey()) : OptionalInt.empty(),
                        done.explain()));
    }

    @Override
    public long counter(String name) {
        return device.counters().get(name);
    }
}
