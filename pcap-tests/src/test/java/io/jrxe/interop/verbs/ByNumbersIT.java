package io.jrxe.interop.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.Guest;
import io.jrxe.interop.lab.HostNamespace;
import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.RdmaStack;
import io.jrxe.interop.lab.TestProgram;
import io.jrxe.verbs.AddressVector;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.Mtu;
import io.jrxe.verbs.Operation;
import io.jrxe.verbs.QpAttributes;
import io.jrxe.verbs.QpState;
import io.jrxe.verbs.QpType;
import io.jrxe.verbs.SendRequest;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code jrxe peer} and {@code jrxe conform} with a kernel QP, connected with nothing but numbers. */
class ByNumbersIT {
    private static final int BYTES = 5000;

    @RegisterExtension
    final KernelLab lab = new KernelLab();

    private final byte[] pattern = new byte[BYTES];
    private AdapterQp kernel;

    @BeforeEach
    void connectKernel() {
        IntStream.range(0, BYTES).forEach(i -> pattern[i] = (byte) i);
        Adapter adapter = Adapter.open(lab, RdmaStack.KERNEL, false, 1 << 16);
        kernel = new AdapterQp(adapter, adapter.createQp(QpType.RC, false));
        adapter.modify(kernel.qp(), new QpAttributes().state(QpState.INIT).access(Adapter.REMOTE_RIGHTS));
        adapter.modify(
                kernel.qp(),
                new QpAttributes()
                        .state(QpState.RTR)
                        .addressVector(new AddressVector(Gid.of(InetAddress.ofLiteral(HostNamespace.IP))))
                        .pathMtu(Mtu.MTU_1024)
                        .destinationQp(2)
                        .receivePsn(0xFF_FFFE)
                        .responderResources(1)
                        .minRnrTimer(16));
        adapter.modify(
                kernel.qp(),
                new QpAttributes()
                        .state(QpState.RTS)
                        .sendPsn(0xFF_FFF0)
                        .initiatorDepth(1)
                        .ackTimeout(18)
                        .retryCount(7)
                        .rnrRetryCount(7));
    }

    private TestProgram peer(String flags) {
        return lab.jrxe("peer --peer %s --qpn 2 --psn 0xfffffe --peer-qpn %d --peer-psn 0xfffff0 --size %d --count 1 %s"
                .formatted(Guest.IP, kernel.qp(), BYTES, flags));
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "READ", "SEND"})
    void peerSends(Operation operation) {
        if (operation == Operation.READ) {
            kernel.adapter().store(0, pattern);
        }
        kernel.postReceive(1, 0, BYTES);

        peer("--send %s --check count --peer-rkey %d --peer-address %d"
                        .formatted(operation, kernel.key(), kernel.address(0)))
                .succeeds();

        kernel.assertContent(0, pattern);
    }

    @ParameterizedTest
    @EnumSource(names = {"WRITE", "READ", "SEND"})
    void peerServes(Operation operation) {
        TestProgram peer = peer("--rkey 0xdeadbeef --address 0x123 --check count --ack-timeout 14"
                + (operation == Operation.READ ? " --fill count" : ""));
        peer.awaitOutput("Peer:");
        var request = new SendRequest();
        if (operation == Operation.READ) {
            request.read(0x123, 0xDEAD_BEEF);
        } else {
            kernel.adapter().store(0, pattern);
        }

        kernel.post(operation == Operation.WRITE ? request.write(0x123, 0xDEAD_BEEF) : request, 0, BYTES);

        kernel.completes(operation);
        peer.succeeds();
        kernel.assertContent(0, pattern);
    }

    /** These are the scenarios that no stock program allows. Each that ends the QP gets its own. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "duplicate.write,write-not-executed,pad-is-not-stored,after-write,write.immediate,last-byte,before-start | 7",
                "write-over-end | 1",
                "read-over-end | 1"
            })
    void conformPassesItsResponder(String scenarios, int count, @TempDir Path failures) {
        kernel.postReceive(1, 0, BYTES);

        String output = conform("--peer-serves write,read,send --peer-memory 64K --only " + scenarios, failures);

        assertThat(output).contains(count + " passed");
    }

    @Test
    void conformPassesItsRequesterAcrossTheWrap(@TempDir Path failures) {
        IntStream.range(0, 200).forEach(_ -> kernel.post(new SendRequest().write(0x1000, 1), 0, BYTES));

        assertThat(conform("--peer-sends write --ack-timeout 18 --only requester.wrap", failures))
                .contains("1 passed");
    }

    private String conform(String flags, Path failures) {
        return lab.jrxe(
                        "conform --peer %s --qpn 2 --psn 0xfffffe --peer-qpn %d --peer-psn 0xfffff0 --peer-rkey %d --peer-address %d --out %s %s"
                                .formatted(Guest.IP, kernel.qp(), kernel.key(), kernel.address(0), failures, flags))
                .succeeds();
    }
}
