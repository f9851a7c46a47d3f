/** The {@code simulated} provider: a cloud that exists only in memory. */
@NullMarked
package io.nodekeel.simulator.internal.cloud;

import org.jspecify.annotations.NullMarked;
