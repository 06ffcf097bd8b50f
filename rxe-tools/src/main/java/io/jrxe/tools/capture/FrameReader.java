package io.jrxe.tools.capture;

import java.io.IOException;

/** Reads the frames of one capture file format. */
interface FrameReader {
    String name();

    /** Reads the next frame. Returns false at a clean end. */
    boolean next(CapturedFrame frame) throws IOException;

    /** The packets that the capturing host says it could not record. */
    default long droppedFrames() {
        return 0;
    }
}
