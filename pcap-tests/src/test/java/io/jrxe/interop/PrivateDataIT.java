package io.jrxe.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.QpSpec;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.ConnectionParams;
import io.jrxe.verbs.cm.PortSpace;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Private data and READ depths in requests, replies and refusals, against {@code kernel/cm-echo.c}. */
class PrivateDataIT extends CmTestBase {
    /** As long as a request's private data can be. */
    private static final String GREETING = "yes, " + "0123456789".repeat(5) + "!";

    private static String echo;

    @BeforeAll
    static void build() {
        echo = Guest.build("cm-echo", "-lrdmacm");
    }

    private TestProgram connectToKernel(String text) {
        int port = KernelLab.nextPort();
        TestProgram server = lab.guest("%s %s %d".formatted(echo, Guest.IP, port));
        Guest.awaitCmListener(server, port);
        CmId id = resolved(PortSpace.TCP, port);
        createQp(id);
        id.connect(new ConnectionParams()
                .privateData(bytes(text))
                .responderResources(5)
                .initiatorDepth(6));
        return server;
    }

    private TestProgram startKernelClient() {
        return lab.guest("%s %s %d '%s'"
                .formatted(echo, HostNamespace.IP, listen(PortSpace.TCP, KernelLab.nextPort()), GREETING));
    }

    @Test
    void theKernelAcceptsWithPrivateData() {
        TestProgram server = connectToKernel(GREETING);

        ConnectionParams reply = next(CmEvent.Type.ESTABLISHED).params();

        assertThat(reply.privateData()).isEqualTo(Arrays.copyOf(bytes(GREETING), 196));
        assertThat(List.of(reply.responderResources(), reply.initiatorDepth())).containsExactly(3, 2);
        assertThat(server.succeeds()).contains("CONNECT_REQUEST status=0 reads=6/5 text=" + GREETING + "\n");
        next(CmEvent.Type.DISCONNECTED);
    }

    @Test
    void theKernelRefusesWithPrivateData() {
        connectToKernel("no, thank you");

        CmEvent refusal = next(CmEvent.Type.REJECTED);

        assertThat(refusal.rejectReason()).isEqualTo(28);
        assertThat(refusal.params().privateData()).isEqualTo(Arrays.copyOf(bytes("no, thank you"), 148));
    }

    @Test
    void weAcceptWithPrivateData() {
        TestProgram client = startKernelClient();
        CmEvent request = next(CmEvent.Type.CONNECT_REQUEST);
        assertThat(request.params().privateData()).isEqualTo(bytes(GREETING));
        createQp(request.id());
        String answer = "a".repeat(195) + "z";

        request.id().accept(new ConnectionParams().privateData(bytes(answer)));

        assertThat(client.succeeds()).contains("ESTABLISHED status=0 reads=2/3 text=" + answer + "\n");
    }

    @Test
    void weRefuseWithPrivateData() {
        TestProgram client = startKernelClient();
        String answer = "b".repeat(147) + "z";

        next(CmEvent.Type.CONNECT_REQUEST).id().reject(bytes(answer));

        assertThat(client.succeeds()).contains("REJECTED status=28", "text=" + answer + "\n");
    }

    private static void createQp(CmId id) {
        id.createQp(id.device().allocatePd(), new QpSpec(QpType.RC, id.device().createCq(1)));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
