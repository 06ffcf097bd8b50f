package io.jrxe.device;

import io.jrxe.memory.Window;
import io.jrxe.verbs.MemoryWindow;

final class RxeMemoryWindow extends Handle implements MemoryWindow {
    private final Window window;

    RxeMemoryWindow(RxeDevice device, Window window) {
        super(device);
        this.window = window;
    }

    @Override
    Window element() {
        return window;
    }

    @Override
    public Type type() {
        return window.type();
    }

    @Override
    public int remoteKey() {
        return driver.inspect(window::key);
    }
}
