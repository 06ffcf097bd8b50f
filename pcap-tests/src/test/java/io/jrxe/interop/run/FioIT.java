package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.KernelLab;
import io.jrxe.interop.lab.TestProgram;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** fio's rdma engine, whose jobs run in forked children. */
class FioIT extends ApplicationTestBase {
    private static final long BYTES = 4 << 20;

    @ParameterizedTest
    @ValueSource(strings = {"write", "read", "send"})
    void moves(String verb) {
        int port = KernelLab.nextPort();
        String fio = "fio --name=job --ioengine=rdma --bs=64k --size=%d --port=%d".formatted(BYTES, port);
        // fio allows no RNR retry, so the server posts a receive for every block at once.
        TestProgram server = start(near, fio + " --rw=read --iodepth=64");
        awaitCmListener(near, server, port);

        TestProgram client = start(far, fio + " --rw=write --hostname=" + near.address + " --verb=" + verb);

        assertThat(client.succeeds()).contains("err= 0", "io=4096KiB");
        assertThat(server.succeeds()).contains("err= 0");
        if (verb.equals("read")) {
            assertCarried(near, far, BYTES);
        } else {
            assertCarried(far, near, BYTES);
        }
    }
}
