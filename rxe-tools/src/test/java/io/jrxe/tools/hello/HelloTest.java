package io.jrxe.tools.hello;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.tools.FreePort;
import io.jrxe.tools.Invocation;
import java.util.List;
import org.junit.jupiter.api.Test;

class HelloTest {
    private final String port = FreePort.ofCm();

    @Test
    void serverAndClientExchangeTheirMessage() {
        try (var server =
                Invocation.start("rdma_server", "-s", "127.0.0.1", "-p", port).awaitOutput("start")) {
            var client = Invocation.run("rdma_client", "-p", port);

            assertThat(client.out().lines())
                    .as("%s", client)
                    .containsExactly("rdma_client: start", "rdma_client: end 0");
            assertThat(List.of(client.status(), server.status())).containsOnly(0);
            assertThat(server.out().lines()).containsExactly("rdma_server: start", "rdma_server: end 0");
        }
    }

    @Test
    void aClientWithoutAServerEndsAsTheStockOneDoesAndSaysWhy() {
        var client = Invocation.run("rdma_client", "-p", port);

        assertThat(client.status()).isEqualTo(255);
        assertThat(client.out()).contains("rdma_client: end -1");
        assertThat(client.err()).containsIgnoringCase("listen").contains(port);
    }
}
