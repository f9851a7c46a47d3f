/** A cluster in virtual time, with a scheduler of its own. */
@NullMarked
package io.nodekeel.simulator.internal.world;

import org.jspecify.annotations.NullMarked;
