package io.jrxe.tools.explain.capture;

import java.io.IOException;

/** A file format that holds frames. */
interface Container {
    String name();

    /** Reads the next frame. Returns false at a clean end. */
    boolean next(Frame frame) throws IOException;

    /** The packets that the capturing host says it could not record. */
    default long droppedFrames() {
        return 0;
    }
}
