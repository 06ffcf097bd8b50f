package io.jrxe.interop.run;

import io.jrxe.interop.lab.TestProgram;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** FLUSH and ATOMIC_WRITE between the daemon and the kernel, for which no stock program of Debian 12 has an option. */
class FlushIT extends RunTestBase {
    FlushIT() {
        super(Backend.DAEMON, Addressing.INTERFACE);
    }

    @BeforeAll
    static void compile() {
        compileForEverySide("flush.c");
    }

    @ParameterizedTest(name = "responder on {0}")
    @EnumSource(names = {"JRXE", "KERNEL"})
    void aWriteIsFlushedAndThenCommitted(Placement side) {
        TestProgram responder = startFlush(side, "responder", side);
        side.awaitTcpListener(responder, port);

        startFlush(side.peer(), "requester", side).succeeds();
        responder.succeeds();
    }

    private TestProgram startFlush(Placement side, String role, Placement responder) {
        return startWithGid(
                side,
                "env TEST_GID=%d %s/flush %s %s %d"
                        .formatted(gidIndex(side), side.directory(), role, responder.address(), port));
    }
}
