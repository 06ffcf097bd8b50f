package io.jrxe.daemon.stack;

import org.jspecify.annotations.Nullable;

/**
 * A device as one process sees it.
 *
 * @param number its index in netlink, and the number of its uverbs node
 * @param link null for the device that the process's settings ask for
 */
public record VisibleDevice(int number, String name, Device device, Links.@Nullable Link link) {
    public String nodeName() {
        return "uverbs" + number;
    }
}
