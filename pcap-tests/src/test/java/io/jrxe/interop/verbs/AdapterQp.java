package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.ReceiveRequest;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import io.jrxe.verbs.WorkRequest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A queue pair on either device. Offsets are into its adapter's region. */
record AdapterQp(Adapter adapter, int qp) {
    /** Fills a range with bytes that depend on the seed, and returns them. */
    byte[] fill(long offset, int length, long seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        adapter.store(offset, bytes);
        return bytes;
    }

    /** Asserts what a range holds, without printing megabytes if it does not. */
    void assertContent(long offset, byte[] expected) {
        assertThat(Arrays.mismatch(adapter.load(offset, expected.length), expected))
                .as("the first wrong byte of %d at offset %d", expected.length, offset)
                .isEqualTo(-1);
    }

    long number(long offset) {
        return ByteBuffer.wrap(adapter.load(offset, Long.BYTES))
                .order(ByteOrder.nativeOrder())
                .getLong();
    }

    void setNumber(long offset, long value) {
        adapter.store(
                offset,
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .putLong(value)
                        .array());
    }

    RemoteRegion at(long offset) {
        return adapter.memory().at(offset);
    }

    long address(long offset) {
        return at(offset).address();
    }

    int key() {
        return adapter.memory().key();
    }

    <R extends WorkRequest<R>> R withBuffer(R request, long offset, long length) {
        return request.add(address(offset), length, adapter.localKey());
    }

    void post(SendRequest request) {
        adapter.post(qp, request);
    }

    void post(SendRequest request, long offset, long length) {
        post(withBuffer(request, offset, length));
    }

    void postReceive(long id, long offset, long length) {
        adapter.post(qp, withBuffer(new ReceiveRequest().id(id), offset, length));
    }

    /** Takes the next completion, which must have this status. */
    AdapterCompletion completes(CompletionStatus status) {
        AdapterCompletion next = Await.value("a completion with " + status + " on " + adapter.gid(), adapter::poll);
        assertThat(next.status()).as("the status of %s", next).isEqualTo(status);
        return next;
    }

    /** Takes the next completion, which must be a success of this operation. */
    AdapterCompletion completes(Operation operation) {
        AdapterCompletion next = completes(CompletionStatus.SUCCESS);
        assertThat(next.operation()).as("the operation of %s", next).isEqualTo(operation);
        return next;
    }

    void awaitState(QpState state) {
        Await.until("QP state " + state + " on " + adapter.gid(), () -> adapter.state(qp) == state);
    }
}
