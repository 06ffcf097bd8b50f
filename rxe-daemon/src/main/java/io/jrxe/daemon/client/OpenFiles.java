package io.jrxe.daemon.client;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.EventLoop;
import io.jrxe.daemon.linux.Libc;
import io.jrxe.daemon.linux.SocketPair;
import io.jrxe.daemon.stack.Device;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The open files, by the numbers with which requests name them. Those are random, so only a holder knows one. */
public final class OpenFiles {
    /** Descriptors that are kept for answering, when programs have made the daemon use all the others. */
    private static final int RESERVED_DESCRIPTORS = 64;

    private static final int SC_OPEN_MAX = 4;

    private final Map<Long, OpenFile> byNumber = new HashMap<>();
    private final int descriptorLimit = Libc.SYSCONF.call(SC_OPEN_MAX);
    private final Quota quota = Quota.ofDaemon();
    private final EventLoop loop;
    private final SplittableRandom random;
    private int contexts;

    public OpenFiles(EventLoop loop, SplittableRandom random) {
        this.loop = loop;
        this.random = random;
    }

    public EventLoop loop() {
        return loop;
    }

    public Quota quota() {
        return quota;
    }

    /** Linux gives out the lowest free descriptor, so a new one shows how many are in use. */
    public void checkRoomAbove(int newDescriptor) {
        if (newDescriptor >= descriptorLimit - RESERVED_DESCRIPTORS) {
            throw new Errno(
                    Errno.ENFILE,
                    "The daemon has used its %d descriptors. Raise `ulimit -Hn`, and run `jrxe daemon stop`."
                            .formatted(descriptorLimit));
        }
    }

    /** Throws unless a program may make the daemon open a socket or a file. */
    public void checkRoomForDescriptor() {
        int probe = Libc.check(Libc.DUP.call(Shim.JRXE_LISTENER), "open another descriptor");
        Libc.close(probe);
        checkRoomAbove(probe);
    }

    /** The socket by which the daemon learns that a file has been closed. */
    public SocketPair openSocket(int type) {
        SocketPair pair = SocketPair.open(type);
        try {
            checkRoomAbove(pair.passed());
            return pair;
        } catch (Errno e) {
            Libc.close(pair.own());
            Libc.close(pair.passed());
            throw e;
        }
    }

    public long add(OpenFile file) {
        long number = random.nextLong() | 1;
        byNumber.put(number, file);
        return number;
    }

    public @Nullable OpenFile find(long number) {
        return byNumber.get(number);
    }

    /** Releases a file, unless that has been done. */
    public void release(long number) {
        OpenFile file = byNumber.remove(number);
        if (file != null) {
            file.release();
        }
    }

    public int size() {
        return byNumber.size();
    }

    public List<OpenFile> all() {
        return List.copyOf(byNumber.values());
    }

    public List<OpenFile> of(Client opener) {
        return byNumber.values().stream()
                .filter(file -> opener.equals(file.opener()))
                .toList();
    }

    public List<Resource> resourcesOn(Predicate<Device> devices) {
        return byNumber.values().stream()
                .flatMap(file -> file.resourcesOn(devices))
                .toList();
    }

    public int nextContextNumber() {
        return ++contexts;
    }

    public void releaseAll() {
        List.copyOf(byNumber.keySet()).forEach(this::release);
    }
}
