package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Grh;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkCompletion;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.DatagramTarget;
import io.jrxe.verbs.cm.PortSpace;
import java.lang.foreign.MemorySegment;

/** The queue pair of a CM ID, with all its receives posted, as ucmatose, udaddy and mckey each make one. */
final class CmTestQp {
    static final int MESSAGES = 10;

    private final ProtectionDomain pd;
    private final CompletionQueue sent;
    private final CompletionQueue received;
    private final QueuePair qp;
    private final MemoryRegion buffers;
    private final int messageBytes;
    private final int slotBytes;

    CmTestQp(CmId id, int messageBytes) {
        boolean datagrams = id.portSpace() == PortSpace.UDP;
        this.messageBytes = messageBytes;
        slotBytes = messageBytes + (datagrams ? Grh.BYTES : 0);
        pd = id.device().allocatePd();
        sent = id.device().createCq(MESSAGES);
        received = id.device().createCq(MESSAGES);
        qp = id.createQp(pd, new QpSpec(datagrams ? QpType.UD : QpType.RC, sent, received).signalAll(true));
        buffers = pd.register(new byte[(MESSAGES + 1) * slotBytes], Access.LOCAL_WRITE);
        for (int slot = 0; slot < MESSAGES; slot++) {
            qp.postReceive(new ReceiveRequest().id(slot).add(buffers, (long) slot * slotBytes, slotBytes));
        }
    }

    void sendAll() {
        sendAll(new SendRequest());
    }

    void sendAllTo(DatagramTarget target) {
        sendAllTo(target.addressVector(), target.qpNumber(), target.qKey());
    }

    /** The stock programs expect the sender's QP number as the immediate, and answer to it. */
    void sendAllTo(AddressVector destination, int qpNumber, int qKey) {
        sendAll(new SendRequest()
                .to(pd.createAddressHandle(destination), qpNumber, qKey)
                .immediate(qp.number()));
    }

    private void sendAll(SendRequest request) {
        request.add(buffers, (long) MESSAGES * slotBytes, messageBytes);
        for (int i = 0; i < MESSAGES; i++) {
            assertThat(qp.postSend(request)).isTrue();
        }
        for (int i = 0; i < MESSAGES; i++) {
            sent.take(Await.TIMEOUT).orThrow();
        }
    }

    /** Takes every message, and returns the last one's completion. */
    WorkCompletion receiveAll() {
        WorkCompletion last = null;
        for (int slot = 0; slot < MESSAGES; slot++) {
            last = received.take(Await.TIMEOUT).orThrow();
            assertThat(last.id()).isEqualTo(slot);
            assertThat(last.length()).isEqualTo(slotBytes);
        }
        return last;
    }

    /** Returns the first message, which on UD starts with its {@link Grh}. */
    MemorySegment firstMessage() {
        return buffers.memory().asSlice(0, slotBytes);
    }
}
