package io.jrxe.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.config.FaultPlan;
import io.jrxe.sim.DeviceSpec;
import io.jrxe.sim.Simulation;
import io.jrxe.sim.Task;
import io.jrxe.verbs.Access;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.VerbsException;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import io.jrxe.verbs.endpoint.Listener;
import io.jrxe.verbs.endpoint.Message;
import io.jrxe.verbs.endpoint.Transfer;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a server needs of an endpoint: immediates, polls, callbacks, stages and timeouts. */
class EndpointServerTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final Duration MOMENT = Duration.ofMillis(1);
    private static final InetSocketAddress ADDRESS = new InetSocketAddress("10.0.0.1", 7471);

    private final Simulation simulation = new Simulation(3);
    private final Device serverDevice = simulation.addDevice(new DeviceSpec().strict(true));
    private final Device clientDevice = simulation.addDevice(new DeviceSpec().strict(true));
    private final EndpointOptions serverOptions = new EndpointOptions().depth(4);
    private final EndpointOptions clientOptions = new EndpointOptions().depth(4);
    private final List<String> history = new ArrayList<>();
    private Endpoint client;
    private Endpoint server;

    @AfterEach
    void close() {
        simulation.close();
    }

    private void connect() {
        try (var listener = Endpoint.listen(serverDevice, ADDRESS, serverOptions)) {
            client = Endpoint.beginConnect(clientDevice, ADDRESS, clientOptions);
            server = listener.accept(TIMEOUT).awaitConnected(TIMEOUT);
        }
    }

    private int serverObjects() {
        return ((RxeDevice) serverDevice).liveObjects();
    }

    @Test
    void immediatesArriveWithSendsAndWrites() {
        connect();
        byte[] target = new byte[5000];
        var lent = server.register(target, Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        byte[] data = new byte[5000];
        new Random(1).nextBytes(data);
        var source = client.register(data);

        client.send(new byte[] {7}, -1);
        client.send(source.slice(), 0);
        client.write(source.slice(), lent.remote(), 0xABCD);
        client.send(data);

        assertThat(server.poll(TIMEOUT)).hasToString("SEND of 1 bytes with immediate 0xffffffff");
        Message send = server.poll(TIMEOUT);
        assertThat(send.immediate()).hasValue(0);
        assertThat(send.bytes()).isEqualTo(data);
        Message write = server.poll(TIMEOUT);
        assertThat(write.isWrite()).isTrue();
        assertThat(write.immediate()).hasValue(0xABCD);
        assertThat(write.length()).isEqualTo(5000);
        assertThat(write.bytes()).isEmpty();
        assertThat(target).isEqualTo(data);
        assertThat(server.poll(TIMEOUT).immediate()).isEmpty();
        assertThat(server.counters()).containsEntry("rcvd_payload_bytes", 15_001L);
    }

    @Test
    void messagesOfChangingLengthsKeepTheirOwnBytes() {
        serverOptions.depth(1);
        connect();
        var random = new Random(2);
        List<byte[]> sent = new ArrayList<>();
        List<byte[]> received = new ArrayList<>();
        for (int length : new int[] {65_536, 65_536, 256, 4096, 0, 8192, 8193, 4097, 1, 65_535, 512, 512}) {
            sent.add(new byte[length]);
            random.nextBytes(sent.getLast());
            client.send(sent.getLast());
            received.add(server.receive(TIMEOUT));
        }
        assertThat(received).containsExactlyElementsOf(sent);
    }

    @Test
    void aPollTellsNothingYetFromTheEnd() {
        connect();
        assertThat(server.poll()).isNull();
        assertThat(server.poll(TIMEOUT)).isNull();
        client.send(new byte[1]);
        client.close();
        simulation.advance(MOMENT);

        assertThat(server.isConnected()).isFalse();
        assertThat(server.atEnd()).isFalse();
        assertThat(server.poll()).isNotNull();
        assertThat(server.poll()).isNull();
        assertThat(server.atEnd()).isTrue();
        assertThat(server.toString()).matches("endpoint to 10.0.0.2 port \\d+ on QP 0x\\w+, disconnected");
    }

    @Test
    void aServerIsConnectedFromItsAcceptOn() {
        var listener = Endpoint.listen(serverDevice, ADDRESS);
        client = Endpoint.beginConnect(clientDevice, ADDRESS);
        server = listener.nextRequest(TIMEOUT);
        assertThat(server.isConnected()).isFalse();

        server.accept(new byte[0]);
        assertThat(server.isConnected()).isTrue();
        assertThat(client.isConnected()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "loss=5%,duplicate=5%,reorder=5%"})
    void callbacksAloneServeManyClients(String faults) {
        simulation.faults(FaultPlan.parse(faults));
        Listener listener = Endpoint.listen(serverDevice, ADDRESS, serverOptions);
        listener.onReady(() -> {
            for (Endpoint next = listener.poll(); next != null; next = listener.poll()) {
                Endpoint connection = next;
                connection.send("welcome".getBytes(UTF_8));
                connection.onReady(() -> echo(connection));
            }
        });
        List<Task> clients = IntStream.range(0, 20)
                .mapToObj(_ -> simulation.spawn(() -> {
                    try (var connection = Endpoint.connect(clientDevice, ADDRESS, TIMEOUT)) {
                        for (int i = 0; i < 12; i++) {
                            connection.send(new byte[i], i);
                        }
                        assertThat(connection.receive(TIMEOUT)).asString(UTF_8).isEqualTo("welcome");
                        for (int i = 0; i < 12; i++) {
                            assertThat(connection.receive(TIMEOUT)).hasSize(i);
                        }
                    }
                }))
                .toList();

        clients.forEach(Task::join);
        assertThat(simulation.advanceUntilIdle(Duration.ofHours(1))).isTrue();
        assertThat(serverObjects()).isZero();
    }

    private static void echo(Endpoint connection) {
        try {
            for (Message message = connection.poll(); message != null; message = connection.poll()) {
                connection.send(message.bytes());
            }
        } catch (VerbsException _) {
            connection.close();
        }
        if (connection.atEnd()) {
            connection.close();
        }
    }

    @Test
    void aCallbackThatLeavesAnEndedEndpointOpenIsNotRunAgain() {
        connect();
        server.onReady(() -> history.add(server.poll() + " " + server.atEnd()));
        client.close();

        assertThat(simulation.advanceUntilIdle(TIMEOUT)).isTrue();
        assertThat(history).startsWith("null false").endsWith("null true").hasSizeLessThan(5);
    }

    @Test
    void aClientsCallbackHearsOfTheHandshakeAndOfItsFailure() {
        var listener = Endpoint.listen(serverDevice, ADDRESS);
        client = Endpoint.beginConnect(clientDevice, ADDRESS);
        client.onReady(() -> history.add("can send: " + client.canSend()));
        listener.accept(TIMEOUT);
        var refused = Endpoint.beginConnect(clientDevice, new InetSocketAddress("10.0.0.1", 1));
        refused.onReady(() -> history.add("at end: " + refused.atEnd()));
        simulation.advance(MOMENT);

        assertThat(history).containsSubsequence("can send: false", "can send: true");
        assertThat(history).containsSubsequence("at end: false", "at end: true");
        assertThatThrownBy(refused::poll).hasMessageContaining("nothing listens");
    }

    @Test
    void aCallbackStreamsAsFastAsItsPeerReceives() {
        connect();
        var sent = new AtomicInteger();
        server.onReady(() -> {
            while (sent.get() < 100 && server.canSend()) {
                server.send(new byte[0], sent.getAndIncrement());
            }
        });
        simulation.advance(MOMENT);
        assertThat(sent).hasValue(serverOptions.depth() + clientOptions.depth());

        for (int i = 0; i < 100; i++) {
            assertThat(client.poll(TIMEOUT).immediate()).hasValue(i);
        }
    }

    @Test
    void aCallbackThatIgnoresCanSendIsRefusedAtAStatedLimit() {
        connect();
        server.onReady(() -> {
            server.onReady(null);
            IntStream.range(0, serverOptions.depth() + 1024).forEach(i -> server.send(new byte[0], i));
            assertThatThrownBy(() -> server.send(new byte[0])).hasMessageContainingAll("1028 transfers", "canSend()");
        });

        for (int i = 0; i < serverOptions.depth() + 1024; i++) {
            assertThat(client.poll(TIMEOUT).immediate()).hasValue(i);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCloseInACallbackLetsTheTransfersFinishOrEndsAtTheSendTimeout(boolean clientReceives) {
        connect();
        server.onReady(() -> {
            IntStream.range(0, 10).forEach(i -> server.send(new byte[i]));
            server.close();
        });
        assertThat(server.isConnected()).isFalse();

        for (int i = 0; clientReceives && i < 10; i++) {
            assertThat(client.receive(TIMEOUT)).hasSize(i);
        }
        simulation.advanceUntil(() -> serverObjects() == 0, TIMEOUT);
        assertThat(simulation.elapsed().toSeconds()).isEqualTo(clientReceives ? 0 : 30);
        assertThat(simulation.advanceUntilIdle(TIMEOUT)).isTrue();
    }

    @Test
    void aCloseOutsideACallbackWaitsForTheOneThatATimerHasBegun() {
        connect();
        Task receiver = simulation.spawn(() -> IntStream.range(0, 10)
                .forEach(i -> assertThat(client.receive(TIMEOUT)).hasSize(i)));
        var timer = serverDevice.schedule(MOMENT, () -> {
            IntStream.range(0, 10).forEach(i -> server.send(new byte[i]));
            server.close();
        });
        serverDevice.await(timer, TIMEOUT);

        server.close();
        serverDevice.close();
        receiver.join();
    }

    @Test
    void aCallbackRunsForAFreeSlotEvenIfAStagesActionHasSeenItFirst() {
        clientOptions.depth(1);
        connect();
        client.awaitConnected(TIMEOUT).onReady(() -> history.add("ready"));
        Transfer transfer = client.send(new byte[1]);
        var _ = transfer.completion().thenRun(() -> history.add("can send: " + client.canSend()));
        history.clear();
        assertThat(client.canSend()).isFalse();

        transfer.await(TIMEOUT);
        assertThat(history).containsExactly("can send: true", "ready");
    }

    @Test
    void aStageCompletesWithNobodyWaitingAndItsActionMayPost() {
        clientOptions.depth(1);
        connect();
        Transfer first = client.send(new byte[1]);
        assertThat(first.toString()).isEqualTo("SEND to 10.0.0.1 port 7471, under way");
        var both = first.completion().thenCompose(_ -> client.send(new byte[2]).completion());
        simulation.advance(MOMENT);

        assertThat(both).isCompleted();
        assertThat(first.completion()).isCompleted();
        assertThat(first.toString()).endsWith("finished");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RETRY_EXC_ERR", "endpoint", "device"})
    void aStageFailsWhenItsTransferDoesOrItsEndpointOrDeviceCloses(String how) {
        clientOptions.sendTimeout(Duration.ZERO);
        connect();
        simulation.crash(serverDevice);
        CompletableFuture<Void> stage = client.send(new byte[1]).completion().toCompletableFuture();
        switch (how) {
            case "endpoint" -> client.close();
            case "device" -> clientDevice.close();
            default -> assertThat(clientDevice.await(stage, TIMEOUT)).isTrue();
        }

        assertThat(stage.exceptionNow())
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining(how.equals("RETRY_EXC_ERR") ? how : "closed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachSideFailsAfterItsOwnTimeoutAndRetries(boolean onServer) {
        (onServer ? serverOptions : clientOptions).ackTimeout(MOMENT).retryCount(2);
        connect();
        simulation.partition(serverDevice, clientDevice);
        Duration start = simulation.elapsed();
        Endpoint endpoint = onServer ? server : client;

        assertThatThrownBy(() -> endpoint.send(new byte[1]).await(TIMEOUT)).hasMessageContaining("RETRY_EXC_ERR");
        assertThat(simulation.elapsed().minus(start).toNanos()).isEqualTo(3 * (4096L << 8));
        assertThat(endpoint.isConnected()).isFalse();
    }

    @Test
    void aKeepAliveIsUnseenByALivePeerAndFindsADeadOne() {
        serverOptions.keepAlive(Duration.ofSeconds(1)).ackTimeout(MOMENT);
        connect();
        assertThat(client.poll(Duration.ofMillis(10_500))).isNull();
        assertThat(server.counters()).containsEntry("sent_pkts", 10L);
        assertThat(server.isConnected()).isTrue();

        simulation.crash(clientDevice);
        assertThatThrownBy(() -> server.receive(TIMEOUT))
                .hasMessageContainingAll("The keep-alive failed", "RETRY_EXC_ERR", "the peer has died");
        assertThat(simulation.elapsed()).isBetween(Duration.ofSeconds(11), Duration.ofMillis(11_010));
        assertThat(simulation.advanceUntilIdle(TIMEOUT)).isTrue();
    }

    @Test
    void optionsOutOfRangeAreRefused() {
        assertThatThrownBy(() -> serverOptions.ackTimeout(Duration.ZERO)).hasMessageContaining("above zero");
        assertThatThrownBy(() -> serverOptions.ackTimeout(Duration.ofHours(3))).hasMessageContaining("two hours");
        assertThatThrownBy(() -> serverOptions.retryCount(8)).hasMessageContaining("0 to 7");
        assertThatThrownBy(() -> serverOptions.keepAlive(Duration.ofNanos(1))).hasMessageContaining("at least 1 ms");
        assertThat(serverOptions.ackTimeout(Duration.ofHours(2)).toString()).contains("ackTimeout=PT2H26M");
    }

    @Test
    void closingAListenerEndsItsAcceptAndItsPoll() {
        Listener listener = Endpoint.listen(serverDevice, ADDRESS);
        Task accept = simulation.spawn(() -> assertThatThrownBy(() -> listener.accept(TIMEOUT))
                .isInstanceOf(IllegalStateException.class)
                .hasMessage("The listener on port 7471 is closed."));
        Task poll = simulation.spawn(() -> assertThat(listener.poll(TIMEOUT)).isNull());
        simulation.advance(MOMENT);

        listener.close();
        accept.join(MOMENT);
        poll.join(MOMENT);
        assertThat(listener.pollRequest()).isNull();
        assertThat(listener).hasToString("listener on 10.0.0.1 port 7471, closed");
    }

    @Test
    void anIdleEndpointTakesUnder128KibEvenAfterLongMessages() {
        int pairs = 100;
        Listener listener = Endpoint.listen(serverDevice, ADDRESS);
        List<Endpoint> endpoints = new ArrayList<>();
        byte[] message = new byte[64 << 10];
        long before = usedHeap();
        for (int i = 0; i < pairs; i++) {
            client = Endpoint.beginConnect(clientDevice, ADDRESS);
            server = listener.accept(TIMEOUT);
            for (int round = 0; round < 16; round++) {
                client.send(message).await(TIMEOUT);
                server.receive(TIMEOUT);
            }
            endpoints.addAll(List.of(client, server));
        }

        long bytesEach = (usedHeap() - before) / endpoints.size();
        assertThat(bytesEach).isLessThan(128 << 10);
        endpoints.forEach(Endpoint::close);
    }

    private static long usedHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
