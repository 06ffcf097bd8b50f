package io.jrxe.workload;

import io.jrxe.verbs.Access;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Random calls on PDs, regions and windows, and the memory behind the regions. */
final class MemoryFuzzer implements AutoCloseable {
    static final int REGION_BYTES = 8192;

    private final Harness harness;
    private final SeededRandom random;
    private final FuzzedObjects objects;
    private final CallChecker calls;
    /** Closing a shared arena and forcing a file are slow, so only some runs have them. */
    private final boolean usesArenas;

    private final List<Arena> openArenas = new ArrayList<>();

    MemoryFuzzer(Harness harness, FuzzedObjects objects, CallChecker calls) {
        this.harness = harness;
        this.random = harness.random;
        this.objects = objects;
        this.calls = calls;
        usesArenas = random.oneIn(5);
    }

    void step(FuzzedDevice device) {
        switch (random.between(0, 11)) {
            case 0 -> calls.create("alloc_pd", device.pds, device.device::allocatePd, device.device);
            case 1 -> calls.close(objects.pick(device.pds));
            case 2, 3, 4 -> register(device);
            case 5 -> registerConfinedMemory(device);
            case 6, 7 -> reregister(device);
            case 8 -> calls.close(objects.pick(device.regions));
            case 9 -> {
                ProtectionDomain pd = objects.pickPd(device);
                MemoryWindow.Type type = random.pick(MemoryWindow.Type.values());
                calls.create("alloc_mw", device.windows, () -> pd.allocateWindow(type), pd);
            }
            case 10 -> calls.close(objects.pick(device.windows));
            default -> closeArena();
        }
    }

    void register(FuzzedDevice device) {
        ProtectionDomain pd = objects.pickPd(device);
        MemorySegment memory = randomMemory();
        Set<Access> rights = rightsFor(memory);
        long address = random.pick(List.of(0L, 3L, -1L, -(long) REGION_BYTES, Long.MAX_VALUE - 7));
        calls.create(
                "reg_mr",
                device.regions,
                () -> random.oneIn(5) ? pd.register(memory, address, rights) : pd.register(memory, rights),
                pd);
    }

    private void registerConfinedMemory(FuzzedDevice device) {
        ProtectionDomain pd = objects.pickPd(device);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(REGION_BYTES, Long.BYTES);
            calls.create("reg_mr", device.regions, () -> pd.register(memory, rightsFor(memory)), pd);
        }
    }

    private void reregister(FuzzedDevice device) {
        MemoryRegion region = objects.pick(device.regions);
        ProtectionDomain pd = objects.pickArgument(device, owner -> owner.pds);
        MemorySegment memory = random.oneIn(2) ? region.memory() : randomMemory();
        calls.call("rereg_mr", () -> region.reregister(pd, memory, rightsFor(memory)), region, pd);
    }

    private void closeArena() {
        if (!openArenas.isEmpty()) {
            openArenas.remove(random.between(0, openArenas.size() - 1)).close();
            harness.count("fuzz_outcome.arena_closed");
        }
    }

    /** Mostly every right that the memory can honour. */
    private Set<Access> rightsFor(MemorySegment memory) {
        if (random.oneIn(6)) {
            return random.subsetOf(Access.class);
        }
        Set<Access> rights = EnumSet.complementOf(EnumSet.of(Access.ZERO_BASED));
        if (!memory.isNative()) {
            rights.remove(Access.REMOTE_ATOMIC);
        }
        if (!memory.isMapped()) {
            rights.remove(Access.FLUSH_PERSISTENT);
        }
        if (memory.isReadOnly()) {
            rights.removeAll(EnumSet.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC));
        }
        return rights;
    }

    private MemorySegment randomMemory() {
        MemorySegment memory;
        if (usesArenas && random.oneIn(2)) {
            memory = random.oneIn(2) ? mapTemporaryFile() : newArena().allocate(REGION_BYTES, Long.BYTES);
        } else {
            memory = switch (random.between(0, 3)) {
                case 0 -> MemorySegment.ofArray(new byte[REGION_BYTES]);
                case 1 -> MemorySegment.ofArray(new long[REGION_BYTES / Long.BYTES]);
                default -> Arena.ofAuto().allocate(REGION_BYTES, Long.BYTES);
            };
        }
        return switch (random.between(0, 15)) {
            case 0 -> memory.asReadOnly();
            case 1 -> memory.asSlice(random.between(1, 7));
            case 2 -> memory.asSlice(0, random.pick(0, 1, 8));
            default -> memory;
        };
    }

    @SuppressWarnings("MustBeClosedChecker") // A random step closes it, or else close() does.
    private Arena newArena() {
        openArenas.add(Arena.ofShared());
        return openArenas.getLast();
    }

    private MemorySegment mapTemporaryFile() {
        try (FileChannel file = FileChannel.open(
                Files.createTempFile("jrxe-workload", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            return file.map(FileChannel.MapMode.READ_WRITE, 0, REGION_BYTES, newArena());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot map a temporary file. Make java.io.tmpdir writable.", e);
        }
    }

    @Override
    public void close() {
        openArenas.forEach(Arena::close);
        openArenas.clear();
    }
}
