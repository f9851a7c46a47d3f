/** The least that a host needs. */
@NullMarked
package io.nodekeel.examples.embedding;

import org.jspecify.annotations.NullMarked;
