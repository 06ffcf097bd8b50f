package io.jrxe.tools.capture;

import java.io.IOException;

/** The input cannot be read at all. The message continues a sentence that starts with the file's name. */
public final class NotACaptureException extends IOException {
    private static final long serialVersionUID = 1L;

    NotACaptureException(String whatItIsAndRemedy) {
        super(whatItIsAndRemedy);
    }
}
