/** What queues admit, and in which order their jobs start. */
@NullMarked
package io.nodekeel.engine.internal.policy.quota;

import org.jspecify.annotations.NullMarked;
