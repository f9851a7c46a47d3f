/** The bridge's settings, and the TLS files that they name. */
@NullMarked
package io.nodekeel.externalgrpc.internal.config;

import org.jspecify.annotations.NullMarked;
