package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.Roles;
import io.jrxe.interop.lab.TestProgram;

/** One rping client and its server. rping exits 0 after an early disconnect too, so the pings are counted. */
record Rping(TestProgram client, TestProgram server, int size, int count) {
    static Rping start(KernelLab lab, Roles roles, String serverAddress, int size, int count) {
        int port = KernelLab.nextPort();
        TestProgram server = roles.server().start(lab, serverCommand(serverAddress, port, size));
        roles.server().awaitCmListener(server, port);
        return new Rping(
                roles.client().start(lab, clientCommand(serverAddress, port, size, count)), server, size, count);
    }

    static String serverCommand(String address, int port, int size) {
        return "rping -s -v -a %s -p %d -S %d".formatted(address, port, size);
    }

    static String clientCommand(String address, int port, int size, int count) {
        return "rping -c -v -V -a %s -p %d -S %d -C %d".formatted(address, port, size, count);
    }

    void passes() {
        clientPasses();
        printedEveryPing(server.succeeds(), "server ping data: ");
    }

    void clientPasses() {
        printedEveryPing(client.succeeds(), "ping data: ");
    }

    /** Looks only at the start of each ping, as another thread's line may cut into a long one. -V checks the rest. */
    private void printedEveryPing(String output, String prefix) {
        for (int ping = 0; ping < count; ping++) {
            String start = "%srdma-ping-%d: %c".formatted(prefix, ping, 'A' + ping);
            assertThat(output.contains(start)).as("the output has '%s'", start).isTrue();
        }
        assertThat(output.length()).as("the length of the output").isGreaterThan(count * size);
    }
}
