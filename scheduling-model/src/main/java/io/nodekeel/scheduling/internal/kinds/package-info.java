/** The list of kinds. It uses the model, so it cannot be among the helpers that the model uses. */
@NullMarked
package io.nodekeel.scheduling.internal.kinds;

import org.jspecify.annotations.NullMarked;
