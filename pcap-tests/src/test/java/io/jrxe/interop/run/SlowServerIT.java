package io.jrxe.interop.run;

import io.jrxe.interop.lab.TestProgram;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code src/test/c/slow-server.c}: the backlog, MRAs, the RNR timer and READ depths, between the two CMs. */
class SlowServerIT extends RunTestBase {
    SlowServerIT() {
        super(Backend.DAEMON, Addressing.INTERFACE);
    }

    @BeforeAll
    static void compile() {
        compileForEverySide("slow-server.c");
    }

    @ParameterizedTest(name = "server on {0}")
    @EnumSource(names = {"JRXE", "KERNEL"})
    void bothClientsAreServed(Placement side) {
        TestProgram server = startAs("server", side, side);
        server.awaitOutput("listening");
        TestProgram first = startAs("client", side.peer(), side);
        server.awaitOutput("request 0");
        TestProgram second = startAs("client", side.peer(), side);

        first.succeeds();
        second.succeeds();
        server.succeeds();
    }

    private TestProgram startAs(String role, Placement side, Placement server) {
        return start(side, "%s/slow-server %s %s %d".formatted(side.directory(), role, server.address(), port));
    }
}
