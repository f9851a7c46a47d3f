/** What a replay asked for, ran and paid for over time. */
@NullMarked
package io.nodekeel.simulator.internal.timeline;

import org.jspecify.annotations.NullMarked;
