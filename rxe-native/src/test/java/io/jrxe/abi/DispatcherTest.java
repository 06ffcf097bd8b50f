package io.jrxe.abi;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.abi.c.C;
import io.jrxe.abi.c.Call;
import io.jrxe.abi.c.CallFrame;
import java.lang.foreign.Arena;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DispatcherTest {
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.MATCH_NONE,
            names = {".*_GET_DEVICE(S|_LIST)", ".*FREE.*", "RDMA_CREATE_EVENT_CHANNEL", "JRXE_SHUTDOWN"})
    void everyCallThatNeedsAHandleRefusesNull(Call call) {
        try (Arena arena = Arena.ofConfined()) {
            long frame =
                    arena.allocate(CallFrame.ERROR.offset() + Integer.BYTES).address();
            CallFrame.CALL.set(frame, call.ordinal());

            Bridge.call(frame);

            assertThat(CallFrame.ERROR.get(frame)).isEqualTo(C.EINVAL);
        }
    }
}
