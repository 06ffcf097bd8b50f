package io.jrxe.link;

import io.jrxe.config.LinkKind;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A test that takes a {@link LinkKind}, and runs on each real link and on shared memory, which {@code AUTO} adds. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@EnumSource(LinkKind.class)
public @interface OnEveryPort {}
