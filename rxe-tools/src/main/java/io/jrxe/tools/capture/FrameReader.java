package io.jrxe.tools.capture;

import java.io.IOException;

/** Reads the frames of one capture file format. */
interface FrameReader {
    String name();

    /** Reads the next frame. Returns false at a clean end. */
    boolean next(CapturedFrame frame) throws IOException;

    /** Whether the file has the format that a jrxe device writes. */
    default boolean isDeviceCapture() {
        return false;
    }

    /** The packets that the capturing host says it could not record. */
    default long droppedFrames() {
        return 0;
    }
}
