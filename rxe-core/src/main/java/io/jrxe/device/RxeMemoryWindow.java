package io.jrxe.device;

import io.jrxe.memory.Mw;
import io.jrxe.verbs.MemoryWindow;

final class RxeMemoryWindow extends VerbsHandle implements MemoryWindow {
    private final Mw window;

    RxeMemoryWindow(DeviceContext context, Mw window) {
        super(context);
        this.window = window;
    }

    @Override
    Mw object() {
        return window;
    }

    @Override
    public Type type() {
        return window.type();
    }

    @Override
    public int remoteKey() {
        return runtime.inspect(window::key);
    }
}
