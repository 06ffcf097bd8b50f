package io.jrxe.abi.c;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The C name of a struct or member, where the Java name does not give it. */
@Retention(RetentionPolicy.RUNTIME)
public @interface CName {
    String value();
}
