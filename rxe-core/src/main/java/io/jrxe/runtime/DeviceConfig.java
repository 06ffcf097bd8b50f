package io.jrxe.runtime;

import io.jrxe.engine.EngineOptions;
import io.jrxe.host.LocalAddresses;
import io.jrxe.link.Link;
import io.jrxe.observe.Incident;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What a device is assembled from. The device starts the link, and closes it in the end.
 *
 * @param blockingWork runs what may wait for a disk. It is called under the lock, so it must only queue the work
 * @param incidents told of each incident, after the lock is released
 * @param afterClose runs once when the device has closed
 */
public record DeviceConfig(
        String name,
        EngineOptions options,
        Link link,
        LocalAddresses addresses,
        CallerWaiter waiter,
        Executor blockingWork,

        Consumer<Incident> incidents,
        Runnable afterClose) {}
