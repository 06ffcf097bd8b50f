package io.jrxe.tools.capture;

import java.io.IOException;

/** A file format that holds frames. */
interface FrameReader {
    String name();

    /** Reads the next frame. Returns false at a clean end. */
    boolean next(CapturedFrame frame) throws IOException;

    /** The packets that the capturing host says it could not record. */
    default long droppedFrames() {
        return 0;
    }
}
