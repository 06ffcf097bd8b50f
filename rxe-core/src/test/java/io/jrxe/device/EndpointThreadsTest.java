package io.jrxe.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.Rxe;
import io.jrxe.config.FaultPlan;
import io.jrxe.config.LinkKind;
import io.jrxe.config.Settings;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import io.jrxe.verbs.endpoint.Message;
import io.jrxe.verbs.endpoint.Transfer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The endpoint level on real sockets, where threads wait on one endpoint at once. */
@Timeout(120)
class EndpointThreadsTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final InetSocketAddress FREE_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private final Device clientDevice = Rxe.open();
    private final Device serverDevice = Rxe.open();
    private final EndpointOptions options = new EndpointOptions().depth(4).maxMessageBytes(1000);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private Endpoint client;
    private Endpoint server;

    private InetSocketAddress connect(InetSocketAddress local) {
        try (var listener = Endpoint.listen(serverDevice, local, options)) {
            client = Endpoint.beginConnect(clientDevice, listener.localAddress(), options);
            server = listener.accept(TIMEOUT);
            return listener.localAddress();
        }
    }

    @AfterEach
    void close() {
        clientDevice.close();
        serverDevice.close();
        threads.close();
    }

    @Test
    void everyMessageOfManySendersReachesOneOfManyReceivers() throws Exception {
        connect(FREE_PORT);
        var arrived = new ConcurrentLinkedQueue<Integer>();
        List<Future<?>> receivers = inThreads(3, _ -> {
            for (byte[] message = server.receive(TIMEOUT); message != null; message = server.receive(TIMEOUT)) {
                arrived.add(ByteBuffer.wrap(message).getInt());
            }
        });
        join(inThreads(6, thread -> {
            for (int i = 0; i < 50; i++) {
                client.send(ByteBuffer.allocate(4 + 10 * i)
                                .putInt(50 * thread + i)
                                .array())
                        .await(TIMEOUT);
            }
        }));
        client.close();
        join(receivers);
        assertThat(arrived)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, 300).boxed().toList());
    }

    @Test
    void closeWakesThoseWhoWaitOnEitherEndAndReleasesAll() throws Exception {
        options.sendTimeout(Duration.ofMillis(20));
        for (int round = 0; round < 10; round++) {
            connect(FREE_PORT);
            var sending = new CountDownLatch(2);
            List<Future<?>> waiters = new ArrayList<>(
                    inThreads(2, _ -> assertThat(client.receive(TIMEOUT)).isNull()));
            waiters.addAll(inThreads(
                    2,
                    _ -> assertThatThrownBy(() -> {
                                client.awaitConnected(TIMEOUT);
                                sending.countDown();
                                for (int i = 0; i < 1000; i++) {
                                    client.send(new byte[1000]).await(TIMEOUT);
                                }
                            })
                            .hasMessageMatching(".*(closed|disconnected).*")));
            sending.await();
            server.awaitConnected(TIMEOUT);
            (round % 2 == 0 ? client : server).close();
            join(waiters);
            client.close();
            server.close();
            assertThat(((RxeDevice) clientDevice).liveObjects()).isZero();
        }
    }

    @Test
    void serverThatListensAnewOnOnePortServesEveryClientAndThenRefusesAtOnce() {
        InetSocketAddress address = FREE_PORT;
        for (int i = 0; i < 1000; i++) {
            address = connect(address);
            client.send(new byte[] {(byte) i});
            assertThat(server.receive(TIMEOUT)).containsExactly((byte) i);
            server.close();
            client.close();
        }
        InetSocketAddress vacant = address;
        assertThatThrownBy(() -> Endpoint.connect(clientDevice, vacant, Duration.ZERO))
                .hasMessageContaining("nothing listens");
        assertThat(((RxeDevice) serverDevice).liveObjects()).isZero();
    }

    @Test
    void aServerThatLoopsWhileConnectedServesEveryClient() {
        for (int i = 0; i < 100; i++) {
            connect(FREE_PORT);
            assertThat(server.isConnected()).isTrue();
            client.awaitConnected(TIMEOUT).close();
            server.close();
        }
    }

    @Test
    void callbacksAndStagesLoseNoWakeUpAmongThreads() throws Exception {
        var listener = Endpoint.listen(serverDevice, FREE_PORT, options);
        listener.onReady(() -> {
            for (Endpoint next = listener.poll(); next != null; next = listener.poll()) {
                Endpoint connection = next;
                connection.onReady(() -> {
                    for (Message message = connection.poll(); message != null; message = connection.poll()) {
                        connection.send(message.bytes());
                    }
                    if (connection.atEnd()) {
                        connection.close();
                    }
                });
            }
        });
        join(inThreads(4, _ -> {
            try (var connection = Endpoint.connect(clientDevice, listener.localAddress(), options, TIMEOUT)) {
                for (int i = 0; i < 500; i++) {
                    Transfer transfer = connection.send(new byte[i]);
                    CompletionStage<Void> stage = transfer.completion();
                    if (i % 2 == 0) {
                        transfer.await(TIMEOUT);
                    }
                    assertThat(clientDevice.await(stage, TIMEOUT)).isTrue();
                    assertThat(connection.receive(TIMEOUT)).hasSize(i);
                }
            }
        }));
    }

    @Test
    void closingAListenerWhileClientsArriveEndsEveryAcceptPlainly() throws Exception {
        for (int round = 0; round < 50; round++) {
            var listener = Endpoint.listen(serverDevice, FREE_PORT, options);
            var accepted = new CountDownLatch(1);
            List<Future<?>> acceptors = inThreads(
                    2,
                    _ -> assertThatThrownBy(() -> {
                                while (true) {
                                    listener.accept(TIMEOUT).close();
                                    accepted.countDown();
                                }
                            })
                            .hasMessageMatching("The listener on port \\d+ is closed."));
            List<Endpoint> clients = Stream.generate(
                            () -> Endpoint.beginConnect(clientDevice, listener.localAddress(), options))
                    .limit(6)
                    .toList();
            accepted.await();
            listener.close();
            join(acceptors);
            clients.forEach(Endpoint::close);
        }
        assertThat(((RxeDevice) serverDevice).liveObjects()).isZero();
    }

    @Test
    void aTimerWakesAnIdleDeviceAndFailsWhenTheDeviceCloses() {
        long start = serverDevice.nanoTime();
        var pending = serverDevice.schedule(Duration.ofHours(1), () -> {});
        var fired = serverDevice.schedule(Duration.ofMillis(5), () -> {});

        assertThat(clientDevice.await(fired, TIMEOUT)).isTrue();
        assertThat(serverDevice.nanoTime() - start).isGreaterThanOrEqualTo(5_000_000);
        serverDevice.close();
        assertThat(pending.exceptionNow()).hasMessageContaining("is closed");
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "NETTY"})
    void aDelayedDisconnectOutlivesItsDevice(LinkKind link) {
        try (var listener = Endpoint.listen(serverDevice, FREE_PORT)) {
            try (var delayed = Rxe.open(Settings.builder()
                    .link(link)
                    .faults(FaultPlan.parse("delay=dreq:by=10s"))
                    .build())) {
                client = Endpoint.beginConnect(delayed, listener.localAddress());
                server = listener.accept(TIMEOUT).awaitConnected(TIMEOUT);
                client.close();
            }
            assertThat(server.receive(TIMEOUT)).isNull();
        }
    }

    @Test
    void anEndpointWorksOnADeviceThatHasOnlyTheVerbs() {
        Device plain = withOnlyVerbs(Device.class, clientDevice, null);
        try (var listener = Endpoint.listen(serverDevice, FREE_PORT, options)) {
            client = Endpoint.beginConnect(plain, listener.localAddress(), options);
            server = listener.accept(TIMEOUT);
        }
        assertThat(plain.await(client.send(new byte[] {1}).completion(), TIMEOUT))
                .isTrue();
        server.send(new byte[] {2, 3});

        assertThat(client.receive(TIMEOUT)).containsExactly(2, 3);
        assertThat(plain.await(new CompletableFuture<>(), Duration.ofMillis(1))).isFalse();
    }

    /** Forwards the abstract methods of a device, its CM channels and their IDs, as another implementation has them. */
    private static <T> T withOnlyVerbs(Class<T> type, Object target, Device owner) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            Device device = owner == null ? (Device) proxy : owner;
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, arguments);
            }
            Object result = method.invoke(target, arguments);
            return switch (method.getName()) {
                case "device" -> device;
                case "createCmChannel", "createId" -> withOnlyVerbs(method.getReturnType(), result, device);
                default -> result;
            };
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private List<Future<?>> inThreads(int count, IntConsumer work) {
        return IntStream.range(0, count)
                .<Future<?>>mapToObj(index -> threads.submit(() -> work.accept(index)))
                .toList();
    }

    private static void join(List<Future<?>> futures) throws Exception {
        for (Future<?> future : futures) {
            future.get();
        }
    }
}
