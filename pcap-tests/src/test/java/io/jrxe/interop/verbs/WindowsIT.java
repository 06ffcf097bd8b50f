package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.CompletionStatus;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.RemoteRegion;
import io.jrxe.verbs.SendRequest;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Memory windows and invalidation. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.jrxe.interop.lab.Roles#withControl")
class WindowsIT extends VerbsTestBase {
    private static final int START = 8192;
    private static final int LENGTH = 3000;

    private RemoteRegion bind(MemoryWindow.Type type, Access... rights) {
        connect(QpType.RC);
        int key = responder.adapter().postBind(responder.qp(), type, START, LENGTH, Set.of(rights));
        responder.completes(Operation.BIND_WINDOW);
        return RemoteRegion.of(responder.address(START), LENGTH, key);
    }

    private void writeAndReadThrough(RemoteRegion window) {
        byte[] payload = requester.fill(0, LENGTH, window.key());
        requester.post(new SendRequest().write(window), 0, LENGTH);
        requester.post(new SendRequest().read(window), LENGTH, LENGTH);

        requester.completes(Operation.WRITE);
        requester.completes(Operation.READ);
        responder.assertContent(START, payload);
        requester.assertContent(LENGTH, payload);
    }

    private void refusesAWriteThrough(RemoteRegion window) {
        byte[] before = responder.fill(START, 100, 7);
        requester.post(new SendRequest().write(window), 0, 100);

        requester.completes(CompletionStatus.REM_ACCESS_ERR);
        responder.assertContent(START, before);
    }

    @Test
    void bothTypesGrantTheirRange() {
        for (MemoryWindow.Type type : MemoryWindow.Type.values()) {
            writeAndReadThrough(bind(type, Access.REMOTE_WRITE, Access.REMOTE_READ));
        }
    }

    @Test
    void aWindowGrantsOnlyItsOwnRights() {
        refusesAWriteThrough(bind(MemoryWindow.Type.TYPE_1, Access.REMOTE_READ));
    }

    @Test
    void aSendWithInvalidateRevokesTheWindow() {
        for (int length : new int[] {10, 2500}) {
            RemoteRegion window = bind(MemoryWindow.Type.TYPE_2, Access.REMOTE_WRITE, Access.REMOTE_READ);
            writeAndReadThrough(window);
            responder.postReceive(1, 0, 4096);

            requester.post(new SendRequest().sendAndInvalidate(window.key()), 0, length);

            requester.completes(Operation.SEND);
            assertThat(responder.completes(Operation.RECEIVE))
                    .returns(OptionalInt.of(window.key()), AdapterCompletion::invalidatedKey)
                    .returns((long) length, AdapterCompletion::length);
            refusesAWriteThrough(window);
        }
    }

    @Test
    void aLocalInvalidateRevokesTheWindow() {
        RemoteRegion window = bind(MemoryWindow.Type.TYPE_2, Access.REMOTE_WRITE, Access.REMOTE_READ);
        writeAndReadThrough(window);

        responder.post(new SendRequest().invalidate(window.key()));

        responder.completes(Operation.LOCAL_INVALIDATE);
        refusesAWriteThrough(window);
    }
}
