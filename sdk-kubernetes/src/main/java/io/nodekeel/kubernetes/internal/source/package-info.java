/** The interface behind which each scheduler supplies its gangs and queues. */
@NullMarked
package io.nodekeel.kubernetes.internal.source;

import org.jspecify.annotations.NullMarked;
