package io.jrxe.daemon.stack;

import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.linux.NetInterface;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The devices that {@code rdma link add} has made. A link opens no socket until a process looks at it. */
public final class Links {
    static final int MAX_LINKS = 32;

    /** The number is the lowest that was free when it was added. */
    public record Link(int number, String name, String interfaceName) {}

    private final NavigableMap<Integer, Link> byNumber = new TreeMap<>();
    private Runnable onChange = () -> {};

    public void whenChanged(Runnable action) {
        onChange = action;
    }

    public List<Link> all() {
        return List.copyOf(byNumber.values());
    }

    /** Throws what Linux does unless a link can be added. The causes have no full stop, which {@code rdma} adds. */
    void checkAddable(String name, String interfaceName) {
        for (Link link : byNumber.values()) {
            if (link.interfaceName.equals(interfaceName)) {
                throw new Errno(Errno.EEXIST, "%s is on %s already".formatted(link.name, interfaceName));
            }
        }
        checkFree(name, Errno.ENFILE);
        if (byNumber.size() == MAX_LINKS) {
            throw new Errno(Errno.ENFILE, "The daemon holds at most " + MAX_LINKS + " links. Delete one");
        }
    }

    private void checkFree(String name, int errnoIfTaken) {
        if (!name.matches("[^%/\\p{Cntrl}]{1,63}")
                || name.matches("\\.\\.?")
                || name.getBytes(StandardCharsets.UTF_8).length > 63) {
            throw Errno.invalid("The name of a device is that of a file, of at most 63 bytes and without %");
        }
        if (byNumber.values().stream().anyMatch(link -> link.name.equals(name))) {
            throw new Errno(errnoIfTaken, "Another device is called " + name);
        }
    }

    void add(String name, String interfaceName) {
        int number = 0;
        while (byNumber.containsKey(number)) {
            number++;
        }
        put(new Link(number, name, interfaceName));
    }

    public void rename(Link link, String name) {
        if (!name.equals(link.name)) {
            checkFree(name, Errno.EEXIST);
            put(new Link(link.number, name, link.interfaceName));
        }
    }

    private void put(Link link) {
        byNumber.put(link.number, link);
        onChange.run();
    }

    public void delete(Link link) {
        byNumber.remove(link.number);
        onChange.run();
    }

    /** As on Linux, a link goes with its interface. */
    void onInterfacesChanged() {
        if (byNumber.values().removeIf(link -> NetInterface.named(link.interfaceName) == null)) {
            onChange.run();
        }
    }
}
