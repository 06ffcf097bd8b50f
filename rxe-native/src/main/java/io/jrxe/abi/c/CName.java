package io.jrxe.abi.c;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The C name of a struct or member, where it cannot be derived from the Java name. */
@Retention(RetentionPolicy.RUNTIME)
public @interface CName {
    String value();
}
