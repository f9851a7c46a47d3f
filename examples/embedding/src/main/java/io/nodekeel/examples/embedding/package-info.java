/** A minimal application that embeds the autoscaler. */
@NullMarked
package io.nodekeel.examples.embedding;

import org.jspecify.annotations.NullMarked;
