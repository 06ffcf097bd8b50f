package io.jrxe.daemon.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.link.linux.NativeStruct;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

/** This process stands in for the program. A load that shows old bytes was fetched by an earlier system call. */
class MemoryBatchTest {
    private static final long UNMAPPED = 4096;

    private final NativeStruct memory = NativeStruct.allocate(1024);
    private final ProcessMemory process =
            new ProcessMemory((int) ProcessHandle.current().pid(), memory.address() + 1023, -1, -1, _ -> {});
    private final MemoryBatch batch = new MemoryBatch();

    private long post(int offset, long value) {
        memory.bytes().putLong(offset, value);
        batch.expectLoad(process, memory.address() + offset, Long.BYTES);
        return memory.address() + offset;
    }

    private Long load(long address) {
        long[] value = new long[1];
        return batch.load(process, address, MemorySegment.ofArray(value), 0, Long.BYTES, 0, false) ? value[0] : null;
    }

    @Test
    void oneSystemCallFetchesTheBuffersOfSeveralRequests() {
        long first = post(0, 1);
        long second = post(512, 2);
        long third = post(64, 3);

        assertThat(load(first)).isEqualTo(1);
        memory.bytes().putLong(512, -1).putLong(64, -1);

        assertThat(load(second)).isEqualTo(2);
        assertThat(load(third)).isEqualTo(3);
    }

    @Test
    void aBufferThatIsPostedAgainIsFetchedAgain() {
        long first = post(0, 1);
        post(512, 2);
        load(first);

        assertThat(load(post(512, 3))).isEqualTo(3);
    }

    @Test
    void aLoadSeesAStoreThatCameAfterTheFetch() {
        long first = post(0, 1);
        long second = post(512, 2);
        load(first);

        batch.store(process, second, MemorySegment.ofArray(new long[] {3}), 0, Long.BYTES, false);

        assertThat(load(second)).isEqualTo(3);
    }

    @Test
    void aMissingPageFailsOnlyItsOwnRequest() {
        long first = post(0, 1);
        batch.expectLoad(process, UNMAPPED, Long.BYTES);
        long third = post(64, 3);

        assertThat(load(first)).isEqualTo(1);
        assertThat(load(UNMAPPED)).isNull();
        assertThat(load(third)).isEqualTo(3);
    }
}
