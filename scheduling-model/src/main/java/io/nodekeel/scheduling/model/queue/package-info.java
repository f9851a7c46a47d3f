/** The kind Queue. */
@NullMarked
package io.nodekeel.scheduling.model.queue;

import org.jspecify.annotations.NullMarked;
