package io.jrxe.daemon;

import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.Clients;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.Devices;
import io.jrxe.daemon.stack.Links;
import io.jrxe.daemon.stack.VisibleDevice;
import io.jrxe.verbs.Gid;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The text of {@code jrxe daemon status}. */
final class Status {
    private Status() {}

    static String of(Devices devices, Clients clients, OpenFiles files) {
        StringJoiner lines = new StringJoiner("\n", "", "\n");
        lines.add("daemon: process " + ProcessHandle.current().pid());
        lines.add("programs: " + clients.all().size());
        lines.add("open files: " + files.size());
        lines.add("objects: "
                + listOf(Arrays.stream(Limit.values())
                        .filter(limit -> files.quota().held(limit) > 0)
                        .map(limit -> limit.things() + " " + files.quota().held(limit))));
        lines.add("counters: "
                + listOf(devices.counters().entrySet().stream()
                        .filter(counter -> counter.getValue() > 0)
                        .map(counter -> counter.getKey() + " " + counter.getValue())));
        for (Links.Link link : devices.links().all()) {
            lines.add("link " + link.name() + " on " + link.interfaceName());
        }
        for (Device device : devices.open()) {
            lines.add("device on " + device.interfaceName() + ", with GIDs "
                    + listOf(device.gids().gids().stream().distinct().map(Gid::toString)));
            for (Client client : clients.all()) {
                VisibleDevice seen = client.devices().find(client.devices().numberOf(device));
                if (seen != null) {
                    lines.add("  process %d, as %s, reached through %s"
                            .formatted(
                                    client.pid(),
                                    seen.name(),
                                    client.memory().reachesByPid() ? "process_vm_writev" : "/proc"));
                }
            }
        }
        return lines.toString();
    }

    private static String listOf(Stream<String> items) {
        String list = items.collect(Collectors.joining(", "));
        return list.isEmpty() ? "none" : list;
    }
}
