package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Await;
import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An endpoint against the stock ucmatose, which has one receive and lends no memory. */
class EndpointIT {
    private static final int MESSAGE_BYTES = 5000;
    private static final String UCMATOSE = "ucmatose -C 1 -S " + MESSAGE_BYTES;
    private static final EndpointOptions OPTIONS = new EndpointOptions()
            .keepAlive(Duration.ofMillis(5))
            .ackTimeout(Duration.ofSeconds(1))
            .retryCount(6);

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    private final int port = KernelLab.nextPort();

    @Test
    void aKernelServerAcknowledgesKeepAlivesAndTakesAnImmediate() {
        Device device = RdmaStack.LINUX_LINK.openDevice(lab, HostNamespace.IP);
        TestProgram stock = lab.guest(UCMATOSE + " -p " + port);
        Guest.awaitCmListener(stock, port);

        try (var server = Endpoint.connect(device, new InetSocketAddress(Guest.IP, port), OPTIONS, Await.TIMEOUT)) {
            assertThat(server.receive(Await.TIMEOUT)).hasSize(MESSAGE_BYTES);
            awaitKeepAlives(server);
            server.send(new byte[MESSAGE_BYTES], 7);
            assertThat(server.receive(Await.TIMEOUT)).isNull();
        }
        assertThat(stock.succeeds()).contains("data transfers complete", "return status 0");
    }

    @Test
    void aKernelClientAcknowledgesKeepAlivesAndTakesAnImmediate() {
        Device device = RdmaStack.LINUX_LINK.openDevice(lab, HostNamespace.IP);
        var listener = Endpoint.listen(device, new InetSocketAddress(HostNamespace.IP, port), OPTIONS);
        TestProgram stock = lab.guest(UCMATOSE + " -s %s -p %d".formatted(HostNamespace.IP, port));

        try (var client = listener.accept(Await.TIMEOUT)) {
            awaitKeepAlives(client);
            client.send(new byte[MESSAGE_BYTES], 7).await(Await.TIMEOUT);
            assertThat(client.receive(Await.TIMEOUT)).hasSize(MESSAGE_BYTES);
        }
        assertThat(stock.succeeds()).contains("data transfers complete", "return status 0");
    }

    /** A keep-alive is sent only when the last has been acknowledged, and only those ACKs arrive meanwhile. */
    private static void awaitKeepAlives(Endpoint endpoint) {
        long before = endpoint.counters().get("rcvd_pkts");
        Await.until("three keep-alives", () -> endpoint.counters().get("rcvd_pkts") >= before + 3);
        assertThat(endpoint.isConnected()).isTrue();
    }
}
