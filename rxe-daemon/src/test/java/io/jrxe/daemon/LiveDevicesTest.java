package io.jrxe.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.config.FaultPlan;
import io.jrxe.control.ControlSocket;
import io.jrxe.control.Tree;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code jrxe show} and {@code jrxe faults} do to a connection between two programs on the daemon. */
class LiveDevicesTest {
    private Host host;
    private Program server;
    private Program client;
    private ControlSocket daemon;
    private String port;

    @BeforeEach
    void connect() throws Exception {
        host = Host.create();
        server = host.actor();
        client = host.actor();
        port = server.ask("listen 127.0.0.1");
        Actors.connect(client, server, "127.0.0.1", port);
        server.ask("device");
        client.ask("device");
        long pid = host.daemon().handle().pid();
        String namespace =
                Files.readSymbolicLink(host.proc("ns/net")).toString().replaceAll("\\D", "");
        Await.until(() -> {
            try (DirectoryStream<Path> files =
                    Files.newDirectoryStream(Path.of("/tmp"), ".jrxe-" + namespace + "-" + pid + "-*")) {
                files.forEach(file -> daemon = new ControlSocket(file, pid));
            }
            assertThat(daemon).isNotNull();
        });
    }

    @AfterEach
    void endAll() throws IOException {
        host.close();
    }

    private void plan(Program program, String plan) throws IOException {
        assertThat(daemon.setFaults(FaultPlan.parse(plan), OptionalLong.of(program.pid()))
                        .list("programs"))
                .isEqualTo(List.of(program.pid()));
    }

    private void planForAll(String plan) throws IOException {
        assertThat(daemon.setFaults(FaultPlan.parse(plan), OptionalLong.empty()).list("programs"))
                .hasSize(2);
    }

    private Tree device() throws IOException {
        return daemon.show().trees("devices").getFirst();
    }

    private Tree qpOf(Program program) throws IOException {
        return device().trees("qps").stream()
                .filter(qp -> qp.number("pid") == program.pid())
                .findFirst()
                .orElseThrow();
    }

    @Test
    void bothEndsAreShownWithWhatTheyWaitFor() throws Exception {
        Actors.send(client, server, "hello");
        assertThat(device().trees("listeners").getFirst().text("port")).isEqualTo(port);
        assertThat(qpOf(client).number("peer_qp")).isEqualTo(qpOf(server).number("number"));
        assertThat(qpOf(client).number("send_psn")).isEqualTo(qpOf(server).number("receive_psn"));
        assertThat(qpOf(client).members()).containsEntry("receives_posted", 1L).doesNotContainKey("stuck");

        client.ask("post");
        Await.until(() -> assertThat(qpOf(client).tree("stuck").text("reason")).isEqualTo("peer_has_no_receive"));
        assertThat(qpOf(client).number("sends_queued")).isOne();
        assertThat(qpOf(server).tree("stuck").text("reason")).isEqualTo("no_receive_posted");
    }

    @Test
    void aPlanHoldsOneProgramsPacketsUntilItIsEnded() throws Exception {
        plan(client, "loss=100%");
        client.ask("post");
        Await.until(() -> assertThat(qpOf(client).tree("stuck").text("reason")).isEqualTo("waiting_for_ack"));
        assertThat(device().trees("programs").stream().map(program -> program.text("faults")))
                .containsExactlyInAnyOrder("none", "loss=100%");

        plan(client, "none");
        assertThat(client.ask("completion")).isEqualTo("success");
    }

    @Test
    void aRunningProgramsPostCanBeFailed() throws Exception {
        plan(client, "fail=post:nth=1");

        assertThat(client.ask("post")).isEqualTo("errno 12");
        Actors.send(client, server, "second");
    }

    @Test
    void aPortThatIsDownForAllIsDownForLaterProgramsToo() throws Exception {
        planForAll("port=down");
        assertThat(client.ask("async-event")).isEqualTo("port error");
        assertThat(server.ask("async-event")).isEqualTo("port error");
        assertThat(device().text("port")).isEqualTo("DOWN");
        assertThat(host.shell("cd /sys/class/infiniband/*/ports/1; cat state hw_counters/link_downed"))
                .isEqualTo("1: DOWN\n1\n");
        client.ask("post");

        planForAll("none");
        assertThat(client.ask("async-event")).isEqualTo("port active");
        assertThat(client.ask("completion")).isEqualTo("success");
    }

    @Test
    void thePortOfOneProgramIsDownForItAlone() throws Exception {
        plan(server, "port=down");
        assertThat(server.ask("async-event")).isEqualTo("port error");
        assertThat(server.ask("port")).startsWith("down");
        assertThat(client.ask("port")).startsWith("active");
        client.ask("post");
        Await.until(() -> assertThat(host.counter("drop_port_down")).isPositive());

        plan(server, "port=down,port=up:at=1ms");
        assertThat(server.ask("async-event")).isEqualTo("port active");
        assertThat(client.ask("completion")).isEqualTo("success");
    }

    @Test
    void aFailedQpGivesItsEventAndFlushes() throws Exception {
        plan(client, "fail=qp:qp=" + qpOf(client).number("number"));

        assertThat(client.ask("async-event")).isEqualTo("local work queue catastrophic error");
        assertThat(client.ask("completion")).isEqualTo("Work Request Flushed Error");
        assertThat(qpOf(client).text("failure")).contains("fail=qp");
        assertThat(qpOf(server).text("state")).isEqualTo("RTS");
    }

    @Test
    void aFailedDeviceCanOnlyBeCleanedUpAndOpenedAgain() throws Exception {
        plan(client, "fail=device");

        assertThat(client.ask("async-event")).isEqualTo("local catastrophic error");
        assertThat(client.ask("cm-event")).isEqualTo("DEVICE_REMOVAL");
        assertThat(client.ask("completion")).isEqualTo("Work Request Flushed Error");
        assertThat(client.ask("pds 1")).isEqualTo("errno 5");
        assertThat(client.ask("destroy")).isEqualTo("ok");
        assertThat(server.ask("cm-event")).isEqualTo("DISCONNECTED");
        assertThat(server.ask("pds 1")).isEqualTo("ok");
        assertThat(client.ask("exchange 1")).isEqualTo("ok");
    }
}
