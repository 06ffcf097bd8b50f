package io.jrxe.interop.run;

import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** Enough of the stock programs on the in-process library to use each transport and each verb. */
class InProcessProgramsIT extends StockProgramsTestBase {
    InProcessProgramsIT() {
        super(Backend.IN_PROCESS, Addressing.ADDRESS);
    }

    static Stream<Arguments> pingpongs() {
        return onEverySide(Stream.of("ibv_uc_pingpong", "ibv_srq_pingpong -e"));
    }

    static Stream<Arguments> perftests() {
        return onEverySide(Stream.of("ib_write_bw -R", "ib_atomic_lat"));
    }
}
