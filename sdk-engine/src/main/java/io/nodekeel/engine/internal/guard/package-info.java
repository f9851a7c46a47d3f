/** The check that every policy's plan passes before anything is done. */
@NullMarked
package io.nodekeel.engine.internal.guard;

import org.jspecify.annotations.NullMarked;
