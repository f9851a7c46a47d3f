/** The names, keys and default values that KAI's components agree on. */
@NullMarked
package io.nodekeel.scheduling.constants;

import org.jspecify.annotations.NullMarked;
