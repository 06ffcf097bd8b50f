package io.jrxe.device.raw;

import io.jrxe.device.RxeDevice;
import io.jrxe.link.frame.FrameLink;
import io.jrxe.verbs.Device;
import io.jrxe.verbs.Gid;
import java.util.Optional;

/** What is at the other end of a device's frame link. */
public final class FramePeer {
    private final RxeDevice device;
    private final FrameLink link;

    private FramePeer(RxeDevice device, FrameLink link) {
        this.device = device;
        this.link = link;
    }

    /** Empty if the device is on another link. */
    public static Optional<FramePeer> of(Device device) {
        RxeDevice own = (RxeDevice) device;
        return own.link() instanceof FrameLink frames ? Optional.of(new FramePeer(own, frames)) : Optional.empty();
    }

    public boolean isAttached() {
        return link.isAttached();
    }

    /** Whether it has ever closed its end of the socket. */
    public boolean hasLeft() {
        return link.hasPeerLeft();
    }

    /** Whether it has yet to take frames that the device has sent. */
    public boolean isBehind() {
        return device.runtime().inspect(link::hasUnsent);
    }

    public boolean knowsMacOf(Gid address) {
        return link.knowsMacOf(address);
    }

    public void setMacOf(Gid address, long mac) {
        link.setMacOf(address, mac);
    }

    /** Sends an ARP request. */
    public void askForMacOf(Gid address) {
        device.runtime().run(() -> link.askForMacOf(address));
    }
}
