/** Trying a policy on a recorded workload, with the real engine, before it spends money. */
@NullMarked
package io.nodekeel.simulator;

import org.jspecify.annotations.NullMarked;
