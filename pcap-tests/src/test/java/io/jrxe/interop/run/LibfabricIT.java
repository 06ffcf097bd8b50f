package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.TestProgram;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** libfabric's verbs provider, with both ends on one address. */
class LibfabricIT extends ApplicationTestBase {
    private static final int CONTROL_PORT = 47_592;
    private static final int MESSAGES_OF_EACH_SIZE = 20;

    @ParameterizedTest
    @CsvSource({"msg, 1m, 1048576", "rdm, 1m, 1048576", "dgram, 1k, 1024"})
    void pingpong(String endpointType, String largestSize, long largestBytes) {
        String pingpong = "fi_pingpong -p verbs -c -e " + endpointType;
        TestProgram server = start(near, pingpong);
        HostNamespace.awaitTcpListener(server, CONTROL_PORT);

        assertThat(start(near, pingpong + " " + near.address).succeeds())
                .containsPattern("\n" + largestSize + " +10 +=10 ");
        server.succeeds();
        assertCarried(near, near, MESSAGES_OF_EACH_SIZE * largestBytes);
    }
}
