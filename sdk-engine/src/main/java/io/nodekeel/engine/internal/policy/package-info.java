/** The {@code default} policy, and the wording that it shares with {@code classic}. */
@NullMarked
package io.nodekeel.engine.internal.policy;

import org.jspecify.annotations.NullMarked;
