package io.jrxe.workload;

import io.jrxe.verbs.AddressHandle;
import io.jrxe.verbs.CompletionBatch;
import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.EventChannel;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.MemoryRegion;
import io.jrxe.verbs.MemoryWindow;
import io.jrxe.verbs.ProtectionDomain;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.SharedReceiveQueue;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmId;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** The objects that the fuzzer has made on one device, closed ones included. The set-up makes one of each kind. */
final class FuzzedDevice {
    final Device device;
    /** Whether the model does not use the device, so that the fuzzer may close it and take its asynchronous events. */
    final boolean expendable;

    final List<ProtectionDomain> pds = new ArrayList<>();
    final List<MemoryRegion> regions = new ArrayList<>();
    final List<MemoryWindow> windows = new ArrayList<>();
    final List<EventChannel<CompletionQueue>> completionChannels = new ArrayList<>();
    final List<CompletionQueue> cqs = new ArrayList<>();
    final List<CompletionBatch> batches = new ArrayList<>();
    final List<SharedReceiveQueue> srqs = new ArrayList<>();
    final List<AddressHandle> addressHandles = new ArrayList<>();
    final List<QueuePair> qps = new ArrayList<>();
    final List<CmChannel> cmChannels = new ArrayList<>();
    final List<CmId> cmIds = new ArrayList<>();

    FuzzedDevice(Device device, boolean expendable) {
        this.device = device;
        this.expendable = expendable;
    }

    Gid gid() {
        return device.gids().getFirst();
    }

    /** The one multicast group that the fuzzer uses. The model uses another. */
    Gid multicastGroup() {
        return Gid.of(InetAddress.ofLiteral(gid().isIpv4() ? "239.9.9.9" : "ff0e::999"));
    }
}
