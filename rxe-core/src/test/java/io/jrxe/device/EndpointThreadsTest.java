package io.jrxe.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jrxe.Rxe;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.endpoint.Endpoint;
import io.jrxe.verbs.endpoint.EndpointOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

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
